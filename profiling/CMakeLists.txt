include_directories(.)

# Reports of time. Each file in common/sources defines a `Source`, and so joins the profile.
file(GLOB sources CONFIGURE_DEPENDS ../common/sources/*.cpp)
kp_add_builtin_tool(kp_profile profile/profile_tool.cpp ${sources})
target_link_libraries(kp_profile PRIVATE kp_energy_sources kp_mpi_interception kp_thread_timing)
kp_add_builtin_tool(kp_kernel_timer kernel-timer/kernel_timer.cpp)
kp_add_builtin_tool(kp_kernel_timer_json kernel-timer-json/kernel_timer_json.cpp)

# The tests call this code too.
add_library(kp_stack_reports STATIC
  space-time-stack/stack_message.cpp
  space-time-stack/stack_report.cpp
  space-time-stack/time_trees.cpp)
target_include_directories(kp_stack_reports PUBLIC .)
target_link_libraries(kp_stack_reports PUBLIC kp_formats PRIVATE protozero::protozero)
kp_add_builtin_tool(kp_space_time_stack space-time-stack/space_time_stack.cpp)
target_link_libraries(kp_space_time_stack PRIVATE kp_stack_reports)
target_compile_definitions(kp_space_time_stack PRIVATE KP_STACK_MERGES=$<BOOL:${KokkosTools_ENABLE_MPI}>)

# Memory
kp_add_builtin_tool(kp_memory_events memory-events/memory_events.cpp)
kp_add_builtin_tool(kp_memory_usage memory-usage/memory_usage.cpp)
kp_add_builtin_tool(kp_hwm hwm/hwm.cpp)
kp_add_builtin_tool(kp_hwm_mpi hwm/hwm_mpi.cpp)

# Traces
kp_add_builtin_tool(kp_chrome_tracing chrome-tracing/chrome_tracing.cpp)
kp_add_builtin_tool(kp_perfetto_connector perfetto-connector/perfetto_connector.cpp)
target_link_libraries(kp_perfetto_connector PRIVATE protozero::protozero)
kp_add_library_link(kp_perfetto_connector libperfetto-connector)

# Selectors
kp_add_builtin_tool(kp_kernel_filter kernel-filter/kernel_filter.cpp kernel-filter/patterns.cpp)
kp_add_builtin_tool(kp_kokkos_sampler kokkos-sampler/kokkos_sampler.cpp)
kp_add_library_link(kp_kokkos_sampler kp_sampler)

include(../cmake/KpConnectors.cmake)
add_subdirectory(autotuner)
add_subdirectory(cli)

# Last, since it takes in all the tools.
if(KokkosTools_ENABLE_SINGLE)
  add_subdirectory(all)
  kp_note_part(kokkostools BUILT "")
else()
  kp_note_part(kokkostools DISABLED "KokkosTools_ENABLE_SINGLE is off")
endif()
