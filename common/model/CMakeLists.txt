add_library(kp_model STATIC
  budget.cpp
  call_tree.cpp
  code.cpp
  durations.cpp
  gpu_idle.cpp
  interruption.cpp
  kernel_table.cpp
  launch_shapes.cpp
  metrics.cpp
  profile_sum.cpp
  slices.cpp)
target_link_libraries(kp_model PUBLIC kp_kokkos_facts)
