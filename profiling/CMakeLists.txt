kp_add_builtin_tool(kp_profile profile/profile_tool.cpp)
kp_add_builtin_tool(kp_kernel_timer kernel-timer/kernel_timer.cpp)
kp_add_builtin_tool(kp_kernel_timer_json kernel-timer-json/kernel_timer_json.cpp)
kp_add_builtin_tool(kp_space_time_stack space-time-stack/space_time_stack.cpp)
kp_add_builtin_tool(kp_memory_events memory-events/memory_events.cpp)
kp_add_builtin_tool(kp_memory_usage memory-usage/memory_usage.cpp)
kp_add_builtin_tool(kp_hwm hwm/hwm.cpp)
include(../cmake/KpConnectors.cmake)

add_subdirectory(reader)

# Last, since it takes in all the tools.
if(KokkosTools_ENABLE_SINGLE)
  add_subdirectory(all)
  kp_note_part(kokkostools BUILT "")
else()
  kp_note_part(kokkostools DISABLED "KokkosTools_ENABLE_SINGLE is off")
endif()
