add_executable(kp_scenarios scenarios.cpp)
kp_use_kokkos(kp_scenarios)

add_executable(kp_hangs hangs.cpp)
kp_use_kokkos(kp_hangs)
target_compile_options(kp_hangs PRIVATE -O0 -g1)
kp_use_mpi_if_found(kp_hangs)

math(EXPR version "${Kokkos_VERSION_MAJOR} * 100 + ${Kokkos_VERSION_MINOR}")

kp_add_test(kp_real_kokkos_tests real_kokkos_test.cpp stall_test.cpp)
target_compile_definitions(kp_real_kokkos_tests PRIVATE
  KP_KOKKOS_VERSION=${version} KP_MPIRUN="${mpirun}" KP_HAS_LINES=$<TARGET_EXISTS:kp_vendor::libdw>)
