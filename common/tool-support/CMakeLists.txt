# Each tool links its own copy of these libraries. State that two tools share belongs in the core.
add_library(kp_tool_support STATIC
  logs/space_usage_log.cpp
  logs/stream_file.cpp
  timelines/lanes.cpp
  timelines/timeline.cpp)
target_link_libraries(kp_tool_support PUBLIC kp_core kp_model Threads::Threads)

add_library(kp_connector_support STATIC
  connectors/connector.cpp
  connectors/domain_connector.cpp
  connectors/range_connector.cpp
  connectors/range_stacks.cpp)
target_link_libraries(kp_connector_support PUBLIC kp_tool_support ${CMAKE_DL_LIBS})
