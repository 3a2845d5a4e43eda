add_library(kp_formats STATIC
  code_json.cpp
  counters_json.cpp
  dat.cpp
  hardware_json.cpp
  json_input.cpp
  profile_json.cpp
  profile_json_reader.cpp
  series_text.cpp
  timer_json.cpp
  timer_json_reader.cpp
  timer_text.cpp)
target_link_libraries(kp_formats PUBLIC kp_model PRIVATE nlohmann_json::nlohmann_json RapidJSON::RapidJSON)
