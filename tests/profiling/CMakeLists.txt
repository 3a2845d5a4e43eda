kp_add_test(kp_tool_tests
  ../debugging/kernel_logger_test.cpp
  kernel_filter_test.cpp
  kernel_timer_test.cpp
  kokkos_sampler_test.cpp
  memory_tools_test.cpp
  profile_test.cpp
  space_time_stack_test.cpp)
target_link_libraries(kp_tool_tests PRIVATE kp_analysis nlohmann_json::nlohmann_json)

add_subdirectory(autotuner)
add_subdirectory(cli/analysis)
add_subdirectory(cli/commands)
add_subdirectory(cli/html)
add_subdirectory(cli/symbols)
