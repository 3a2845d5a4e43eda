target_sources(kp_core PRIVATE
  saved_file.cpp
  logs/space_usage_log.cpp
  logs/stream_file.cpp
  timelines/lanes.cpp
  timelines/timeline.cpp
  timelines/track_layout.cpp)

add_library(kp_tool_support STATIC logs/memory_logs.cpp)
target_link_libraries(kp_tool_support PUBLIC kp_model)
target_link_libraries(kp_core PRIVATE kp_tool_support)

add_library(kp_connector_support STATIC
  connectors/connector.cpp
  connectors/domain_connector.cpp
  connectors/range_connector.cpp
  connectors/range_stacks.cpp)
target_link_libraries(kp_connector_support PUBLIC kp_core kp_model Threads::Threads ${CMAKE_DL_LIBS})
