add_executable(kp_mock_app mock_app.cpp)
target_link_libraries(kp_mock_app PRIVATE kp_test_support)

kp_add_test(kp_command_tests
  diff_test.cpp export_test.cpp focus_and_metrics_test.cpp launchers_test.cpp reader_test.cpp
  report_test.cpp run_test.cpp signals_test.cpp)
target_link_libraries(kp_command_tests PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(kp_command_tests PRIVATE
  KP_MOCK_APP="${kp_test_programs}/kp_mock_app" KP_MPIRUN="${mpirun}"
  KP_NODE="${KP_NODE}" KP_SPEEDSCOPE="${speedscope}")
add_dependencies(kp_command_tests kp kp_mock_app kp_hwm kp_kernel_timer kp_foreign_probe_a)
if(TARGET kp_scenarios)
  target_compile_definitions(kp_command_tests PRIVATE KP_SCENARIOS="${kp_test_programs}/kp_scenarios")
endif()
