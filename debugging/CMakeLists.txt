kp_add_builtin_tool(kp_kernel_logger kernel-logger/kernel_logger.cpp)

# The tests call this code too, and libkokkostools need not compile it again.
add_library(kp_view_checking STATIC
  view-check/block.cpp
  view-check/call_stacks.cpp
  view-check/checker.cpp
  view-check/cuda_memory.cpp
  view-check/host_memory.cpp
  view-check/launches.cpp
  view-check/live_views.cpp
  view-check/options.cpp
  view-check/poison.cpp
  view-check/report.cpp
  view-check/scan.cpp
  view-check/type_guess.cpp)
target_include_directories(kp_view_checking PUBLIC .)
target_link_libraries(kp_view_checking PUBLIC kp_core kp_record)
kp_add_builtin_tool(kp_view_check view-check/view_check.cpp)
target_link_libraries(kp_view_check PRIVATE kp_view_checking)
add_dependencies(kp_view_check kp_resolve_stacks)
