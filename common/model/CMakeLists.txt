add_library(kp_model STATIC
  call_tree.cpp
  call_tree_builder.cpp
  device_trees.cpp
  durations.cpp
  kernel_table.cpp
  merged_ranks.cpp
  profile_sum.cpp)
target_link_libraries(kp_model PUBLIC kp_kokkos_facts)
