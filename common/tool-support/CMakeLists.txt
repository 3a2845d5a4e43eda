# Each tool links its own copy of this library. State that two tools share belongs in the core.
add_library(kp_tool_support STATIC
  logs/space_usage_log.cpp
  logs/stream_file.cpp
  timelines/lanes.cpp
  timelines/shared_zero.cpp
  timelines/timeline.cpp)
target_link_libraries(kp_tool_support PUBLIC kp_core kp_model Threads::Threads PRIVATE kp_record)
# Its headers are most of the core's. In one unit with them, the compiler inlines less of a trace's fast path.
set_source_files_properties(timelines/shared_zero.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
