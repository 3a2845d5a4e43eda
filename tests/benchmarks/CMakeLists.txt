add_subdirectory(overhead)

if(TARGET Kokkos::kokkos)
  add_executable(kp_tile_tuning tile_tuning.cpp)
  kp_use_kokkos(kp_tile_tuning)
  target_link_libraries(kp_tile_tuning PRIVATE kp_tuning_search)
  set_target_properties(kp_tile_tuning PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
endif()
