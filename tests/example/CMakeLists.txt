add_executable(kp_scenarios scenarios.cpp)
kp_use_kokkos(kp_scenarios)

math(EXPR version "${Kokkos_VERSION_MAJOR} * 100 + ${Kokkos_VERSION_MINOR}")

kp_add_test(kp_real_kokkos_tests real_kokkos_test.cpp)
target_compile_definitions(kp_real_kokkos_tests PRIVATE
  KP_SCENARIOS="${kp_test_programs}/kp_scenarios" KP_KOKKOS_VERSION=${version})
