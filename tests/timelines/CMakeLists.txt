# The traces are read by programs that are not ours: protoc, and speedscope's importer on Node.js.

include(../node/KpNode.cmake)
find_program(KP_PROTOC protoc)

set(protoc "")
if(KP_PROTOC)
  set(protoc "${KP_PROTOC}")
else()
  kp_consumer_is_missing("protoc (Debian: protobuf-compiler)")
endif()

set(speedscope "")
if(KP_NODE_MODULES)
  set(speedscope "${KP_NODE_MODULES}/speedscope")
endif()

kp_add_test(kp_timeline_tests chrome_tracing_test.cpp consumers.cpp lanes_test.cpp
  perfetto_connector_test.cpp random_traces_test.cpp timelines_test.cpp
  ${PROJECT_SOURCE_DIR}/common/core/lanes.cpp)  # The core does not export it.
target_link_libraries(kp_timeline_tests PRIVATE kp_core nlohmann_json::nlohmann_json)
target_compile_definitions(kp_timeline_tests PRIVATE
  KP_PROTOC="${protoc}" KP_NODE="${KP_NODE}" KP_SPEEDSCOPE="${speedscope}")
add_dependencies(kp_timeline_tests kp_chrome_tracing kp_perfetto_connector kp_kernel_timer_json)
