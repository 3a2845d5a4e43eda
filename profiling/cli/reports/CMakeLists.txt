kp_single_threaded()

add_library(kp_reports STATIC
  accounts_json.cpp
  diff_json.cpp
  diff_markdown.cpp
  diff_tables.cpp
  diff_text.cpp
  exports.cpp
  findings_json.cpp
  hardware_use_json.cpp
  report_accounts.cpp
  report_energy.cpp
  report_findings.cpp
  report_hardware.cpp
  report_json.cpp
  report_parts.cpp
  report_text.cpp
  report_tree.cpp
  scale_data.cpp
  scale_html.cpp
  scale_tables.cpp
  scale_text.cpp
  svg_plot.cpp
  text_page.cpp)
target_link_libraries(kp_reports PUBLIC kp_analysis kp_formats PRIVATE nlohmann_json::nlohmann_json protozero::protozero)
target_include_directories(kp_reports PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/../html)
