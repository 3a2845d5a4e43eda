function(kp_add_example target)
  add_executable(${target} ${ARGN})
  kp_use_kokkos(${target})
  target_compile_options(${target} PRIVATE -g1)  # For source lines in the reports.
  set_target_properties(${target} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  kp_install(${target})
endfunction()

kp_add_example(kp_example heat.cpp main.cpp)
if(TARGET kokkostools)
  target_link_libraries(kp_example PRIVATE kokkostools)
  target_compile_definitions(kp_example PRIVATE HAS_LINKED_TOOLS)
endif()

if(TARGET kp_mpi_module)
  find_package(MPI QUIET REQUIRED COMPONENTS CXX)
  kp_add_example(kp_example_mpi strips.cpp)
  target_link_libraries(kp_example_mpi PRIVATE MPI::MPI_CXX)
endif()
