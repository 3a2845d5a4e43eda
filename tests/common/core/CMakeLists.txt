kp_add_test(kp_core_tests
  fences_test.cpp
  imperfect_input_test.cpp
  libraries_test.cpp
  life_cycle_test.cpp
  output_files_test.cpp
  random_streams_test.cpp
  several_runtimes_test.cpp
  tool_list_test.cpp)
target_link_libraries(kp_core_tests PRIVATE nlohmann_json::nlohmann_json)

add_subdirectory(dying)
