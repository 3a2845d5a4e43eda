add_executable(kp_mock_app mock_app.cpp)
target_link_libraries(kp_mock_app PRIVATE kp_test_support)

add_library(kp_made_up_source SHARED ${PROJECT_SOURCE_DIR}/tests/common/sources/made_up_source.cpp)
target_link_libraries(kp_made_up_source PRIVATE kp_core kp_model)

kp_add_test(kp_command_tests
  diff_test.cpp energy_report_test.cpp estimates_test.cpp export_test.cpp focus_and_metrics_test.cpp launchers_test.cpp new_metric_test.cpp
  accounts_test.cpp advice_test.cpp over_time_test.cpp reader_test.cpp report_test.cpp run_test.cpp signals_test.cpp
  diff_forms_test.cpp diff_repeats_test.cpp run_repeats_test.cpp scale_test.cpp)
target_link_libraries(kp_command_tests PRIVATE nlohmann_json::nlohmann_json)
target_include_directories(kp_command_tests PRIVATE ${PROJECT_SOURCE_DIR}/profiling)
target_compile_definitions(kp_command_tests PRIVATE KP_MPIRUN="${mpirun}"
  KP_PROTOC="${protoc}" KP_NODE="${KP_NODE}" KP_SPEEDSCOPE="${speedscope}")
add_dependencies(kp_command_tests kp kp_mock_app kp_hwm kp_kernel_timer kp_foreign_probe_a kp_made_up_source)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_library(kp_openmp_user SHARED openmp_user.cpp)
  target_link_libraries(kp_openmp_user PRIVATE gomp)
  set_target_properties(kp_openmp_user PROPERTIES CXX_VISIBILITY_PRESET default)
  target_sources(kp_command_tests PRIVATE host_costs_test.cpp)
  add_dependencies(kp_command_tests kp_openmp_user)
endif()
if(TARGET kp_scenarios)
  target_compile_definitions(kp_command_tests PRIVATE KP_HAS_KOKKOS)
endif()
