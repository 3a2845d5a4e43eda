kp_add_test(kp_core_tests
  fences_test.cpp
  imperfect_input_test.cpp
  layers_test.cpp
  libraries_test.cpp
  life_cycle_test.cpp
  nesting_test.cpp
  output_files_test.cpp
  random_streams_test.cpp
  several_runtimes_test.cpp
  tool_list_test.cpp
  ../sources/new_back_end_test.cpp)
target_link_libraries(kp_core_tests PRIVATE nlohmann_json::nlohmann_json)

add_library(kp_fake_gpu SHARED ../sources/fake_gpu_module.cpp)
target_link_libraries(kp_fake_gpu PRIVATE kp_model kp_build_id)
add_dependencies(kp_core_tests kp_fake_gpu)

add_subdirectory(dying)
