# Each tool links its own copy of this library. State that two tools share belongs in the core.
add_library(kp_tool_support STATIC
  logs/space_usage_log.cpp
  logs/stream_file.cpp
  timelines/lanes.cpp
  timelines/shared_zero.cpp
  timelines/timeline.cpp)
target_link_libraries(kp_tool_support PUBLIC kp_core kp_model Threads::Threads PRIVATE kp_record)
