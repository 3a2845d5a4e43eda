# The report page is used in headless Chromium, as a person would use it.

find_program(KP_CHROMIUM NAMES chromium chromium-browser)
if(NOT KP_CHROMIUM)
  kp_consumer_is_missing("chromium (Debian: chromium)")
endif()

add_executable(kp_sample_page sample_page.cpp)
target_link_libraries(kp_sample_page PRIVATE kp_reports)
target_compile_options(kp_sample_page PRIVATE -O0)

foreach(topic address budget figures flame_graph gpu hardware_use over_time print robustness
    terminal)
  set(test HtmlReport.${topic})
  if(KP_CHROMIUM AND KP_NODE_MODULES)
    add_test(NAME ${test} COMMAND ${CMAKE_COMMAND} -E env NODE_PATH=${KP_NODE_MODULES}
      KP_CHROMIUM=${KP_CHROMIUM} KP_SAMPLE_PAGE=${kp_test_programs}/kp_sample_page
      ${KP_NODE} ${CMAKE_CURRENT_SOURCE_DIR}/${topic}_test.cjs)
  else()
    add_test(NAME ${test} COMMAND ${CMAKE_COMMAND} -E echo "Skipped: needs chromium, node and npm")
    set_tests_properties(${test} PROPERTIES SKIP_REGULAR_EXPRESSION Skipped)
  endif()
endforeach()
