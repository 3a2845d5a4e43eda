add_subdirectory(overhead)

add_executable(kp_reading reading.cpp)
target_link_libraries(kp_reading PRIVATE kp_test_support kp_formats)

if(TARGET Kokkos::kokkos)
  add_subdirectory(advice)
  add_subdirectory(gate)

  add_executable(kp_tile_tuning tile_tuning.cpp)
  kp_use_kokkos(kp_tile_tuning)
  target_link_libraries(kp_tile_tuning PRIVATE kp_tuning_search)

  add_executable(kp_gpu_workloads gpu_workloads.cpp)
  kp_use_kokkos(kp_gpu_workloads)
  foreach(name gpu_timing gpu_sampling)
    add_executable(kp_${name} ${name}.cpp)
    target_link_libraries(kp_${name} PRIVATE kp_test_support kp_formats)
    target_compile_definitions(kp_${name} PRIVATE KP_GPU_WORKLOADS="$<TARGET_FILE:kp_gpu_workloads>")
    target_compile_options(kp_${name} PRIVATE -O0)
  endforeach()
endif()

if(TARGET kp_mpi_module)
  find_package(MPI QUIET REQUIRED COMPONENTS CXX)
  add_executable(kp_mpi_call_cost mpi_call_cost.cpp)
  target_link_libraries(kp_mpi_call_cost PRIVATE kp_test_support MPI::MPI_CXX)
endif()
