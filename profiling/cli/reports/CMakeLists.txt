add_library(kp_reports STATIC
  csv.cpp
  diff_text.cpp
  folded.cpp
  report_devices.cpp
  report_json.cpp
  report_parts.cpp
  report_text.cpp
  report_tree.cpp
  speedscope.cpp
  text_page.cpp)
target_link_libraries(kp_reports PUBLIC kp_analysis kp_formats PRIVATE nlohmann_json::nlohmann_json)
