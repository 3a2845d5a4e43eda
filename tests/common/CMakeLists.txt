kp_add_test(kp_common_tests
  formats/formats_test.cpp
  formats/profile_json_test.cpp
  kokkos/kokkos_labels_test.cpp
  model/call_tree_views_test.cpp
  model/merge_test.cpp
  record/burst_ledger_test.cpp
  record/busy_time_test.cpp
  record/idle_ledger_test.cpp
  record/clock_test.cpp
  record/fast_path_test.cpp
  record/limits_test.cpp
  record/memory_ledger_test.cpp
  record/replay_test.cpp)
target_link_libraries(kp_common_tests PRIVATE kp_analysis kp_record kp_stack_reports)

add_subdirectory(core)
add_subdirectory(sources/cuda)
add_subdirectory(sources/mpi)
add_subdirectory(tool-support/connectors)
add_subdirectory(tool-support/timelines)
