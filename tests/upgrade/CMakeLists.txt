# first-release/ holds that release's installed headers and its example/own-tool. They never change.
function(kp_add_tool_of_first_release target source)
  kp_add_tool(${target} ${source})
  target_include_directories(${target} BEFORE PRIVATE first-release)
endfunction()

kp_add_tool_of_first_release(kp_released_own_tool first-release/slowest_launch.cpp)
kp_add_tool_of_first_release(kp_released_timer unchecked_timer.cpp)
target_compile_definitions(kp_released_timer PRIVATE "KP_SUMMARY=\"Times each kernel and region.\"")
kp_add_tool_of_first_release(kp_namesake_of_timer unchecked_timer.cpp)
target_compile_definitions(kp_namesake_of_timer PRIVATE "KP_SUMMARY=\"Somebody else's.\"")

kp_add_tool(kp_other_build other_build_id.cpp ${PROJECT_SOURCE_DIR}/profiling/hwm/hwm.cpp)
target_link_libraries(kp_other_build PRIVATE kp_model)

kp_add_test(kp_upgrade_tests upgrade_test.cpp)
