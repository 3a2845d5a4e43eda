add_executable(kp_scenarios scenarios.cpp)
kp_use_kokkos(kp_scenarios)
set_target_properties(kp_scenarios PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

math(EXPR version "${Kokkos_VERSION_MAJOR} * 100 + ${Kokkos_VERSION_MINOR}")

kp_add_test(kp_real_kokkos_tests real_kokkos_test.cpp)
target_compile_definitions(kp_real_kokkos_tests PRIVATE
  KP_SCENARIOS="$<TARGET_FILE:kp_scenarios>" KP_KOKKOS_VERSION=${version})
