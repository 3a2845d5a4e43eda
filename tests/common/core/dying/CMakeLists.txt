add_executable(kp_thread_exit_app thread_exit_app.cpp)
target_link_libraries(kp_thread_exit_app PRIVATE kp_test_support)

kp_add_test(kp_dying_tests blow_up_test.cpp handlers_test.cpp inside_malloc_test.cpp signals_test.cpp snapshots_test.cpp)
target_link_libraries(kp_dying_tests PRIVATE kp_record)
target_compile_definitions(kp_dying_tests PRIVATE
  KP_THREAD_EXIT_APP="${kp_test_programs}/kp_thread_exit_app")
add_dependencies(kp_dying_tests kp_thread_exit_app)
