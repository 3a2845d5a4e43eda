add_library(kp_record STATIC
  annotations.cpp
  burst_ledger.cpp
  busy_time.cpp
  clock.cpp
  code_map.cpp
  counter_ledger.cpp
  device_ledger.cpp
  host_ledger.cpp
  idle_ledger.cpp
  labels.cpp
  memory_ledger.cpp
  memory_timeline.cpp
  node_tree.cpp
  repairs.cpp
  site_ledger.cpp
  slice_ledger.cpp
  span_stack.cpp
  span_stack_readers.cpp
  tick_histogram.cpp
  waste_watch.cpp
  snapshot/accounts_snapshot.cpp
  snapshot/memory_snapshot.cpp
  snapshot/snapshot.cpp)
target_link_libraries(kp_record PUBLIC kp_model kp_locks tsl::robin_map)
