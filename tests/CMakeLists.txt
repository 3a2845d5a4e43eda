include(GoogleTest)

# kp_add_test(<name> <source>...): one program of GoogleTest tests.
function(kp_add_test name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE kp_test_support kp_formats GTest::gmock_main)
  target_compile_options(${name} PRIVATE -O0)  # Optimizing them takes longer than running them.
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
endfunction()

add_subdirectory(support)
add_subdirectory(core)
