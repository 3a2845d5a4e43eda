include(EmbedPage.cmake)

# A module comes after those that it imports.
kp_embed_page(${CMAKE_CURRENT_BINARY_DIR}/page_bytes.inc
  PAGE page/page.html
  STYLES page/theme.css page/layout.css page/tables.css page/charts.css
  MODULES
    page/data.js
    page/units.js
    page/dom.js
    page/chart.js
    page/histogram.js
    page/table.js
    page/columns.js
    page/headline.js
    page/flame_layout.js
    page/flame_graph.js
    page/findings.js
    page/tables.js
    page/memory.js
    page/ranks.js
    page/run.js
    page/main.js)

add_library(kp_html_report STATIC html_report.cpp)
target_include_directories(kp_html_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(kp_html_report PUBLIC kp_analysis PRIVATE kp_reports)
