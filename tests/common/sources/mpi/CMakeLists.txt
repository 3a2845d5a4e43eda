add_subdirectory(calls)

if(NOT TARGET kp_mpi_module OR NOT mpirun)
  return()
endif()
find_package(MPI QUIET REQUIRED COMPONENTS CXX)

add_executable(kp_mpi_app mpi_app.cpp)
target_link_libraries(kp_mpi_app PRIVATE kp_test_support MPI::MPI_CXX)

add_library(kp_other_mpi SHARED other_mpi.cpp)
target_link_libraries(kp_other_mpi PRIVATE ${CMAKE_DL_LIBS})
# As MPICH 4.3's library with the standard ABI, which only its name gives away.
add_library(kp_early_abi_mpi SHARED other_mpi.cpp)
target_link_libraries(kp_early_abi_mpi PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(kp_early_abi_mpi PRIVATE KP_WITHOUT_ABI_FUNCTION)
set_target_properties(kp_early_abi_mpi PROPERTIES OUTPUT_NAME mpi_abi EXPORT_COMPILE_COMMANDS OFF)
# Space-time-stack as KokkosTools_ENABLE_MPI builds it.
kp_add_tool(kp_merging_stack ${PROJECT_SOURCE_DIR}/profiling/space-time-stack/space_time_stack.cpp)
target_link_libraries(kp_merging_stack PRIVATE kp_stack_reports kp_build_id)
target_compile_definitions(kp_merging_stack PRIVATE KP_STACK_MERGES=1)
set_target_properties(kp_merging_stack PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

kp_add_test(kp_mpi_tests mpi_test.cpp)
target_compile_definitions(kp_mpi_tests PRIVATE KP_MPIRUN="${mpirun}")
add_dependencies(kp_mpi_tests
  kp kp_early_abi_mpi kp_hwm_mpi kp_kernel_timer kp_merging_stack kp_mpi_app kp_other_mpi kp_reader
  kp_space_time_stack)
