# The traces are read by programs that are not ours: protoc, and speedscope's importer on Node.js.

kp_add_test(kp_timeline_tests chrome_tracing_test.cpp consumers.cpp lanes_test.cpp
  perfetto_connector_test.cpp random_traces_test.cpp shared_zero_test.cpp timelines_test.cpp
  ../logs/space_usage_log_test.cpp)
target_link_libraries(kp_timeline_tests PRIVATE kp_tool_support protozero::protozero nlohmann_json::nlohmann_json)
target_include_directories(kp_timeline_tests PRIVATE ${PROJECT_SOURCE_DIR}/profiling)
target_compile_definitions(kp_timeline_tests PRIVATE
  KP_PROTOC="${protoc}" KP_NODE="${KP_NODE}" KP_SPEEDSCOPE="${speedscope}")
add_dependencies(kp_timeline_tests kp_chrome_tracing kp_perfetto_connector kp_kernel_timer_json kp_profile)
