kp_add_builtin_tool(kp_kernel_timer kernel-timer/kernel_timer.cpp)
kp_add_builtin_tool(kp_kernel_timer_json kernel-timer-json/kernel_timer_json.cpp)
kp_add_builtin_tool(kp_space_time_stack space-time-stack/space_time_stack.cpp)
kp_add_builtin_tool(kp_memory_events memory-events/memory_events.cpp)

add_subdirectory(reader)
