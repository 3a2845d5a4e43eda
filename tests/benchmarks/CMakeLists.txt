add_library(kp_floor SHARED floor.cpp)
target_link_libraries(kp_floor PRIVATE kp_model)

add_executable(kp_overhead overhead.cpp)
target_link_libraries(kp_overhead PRIVATE kp_test_support)

set_target_properties(kp_floor kp_overhead PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/lib
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

add_executable(kp_reading reading.cpp)
target_link_libraries(kp_reading PRIVATE kp_test_support kp_formats)
set_target_properties(kp_reading PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

if(TARGET Kokkos::kokkos)
  add_executable(kp_tile_tuning tile_tuning.cpp)
  kp_use_kokkos(kp_tile_tuning)
  target_link_libraries(kp_tile_tuning PRIVATE kp_tuning_search)
  set_target_properties(kp_tile_tuning PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
endif()
