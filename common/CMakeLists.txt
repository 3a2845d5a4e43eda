include(../cmake/KpBuildId.cmake)

add_library(kp_model STATIC
  model/call_tree.cpp
  model/call_tree_builder.cpp
  model/device_trees.cpp
  model/durations.cpp
  model/kernel_table.cpp
  model/merged_ranks.cpp
  model/profile_sum.cpp
  model/time_tree_rows.cpp
  model/time_trees.cpp
  model/units.cpp
  model/analysis/comparison.cpp
  model/analysis/findings.cpp
  model/analysis/functor_name.cpp
  model/analysis/interrupted_ranks.cpp
  model/analysis/interruption_warning.cpp
  model/analysis/kernel_names.cpp
  model/analysis/noise.cpp
  model/analysis/run_check.cpp
  model/analysis/short_names.cpp
  model/analysis/stacks.cpp
  model/analysis/summary.cpp
  model/analysis/summary_builder.cpp
  model/analysis/totals.cpp
  text/copy_route.cpp
  text/fence_label.cpp
  text/kokkos_labels.cpp
  text/name_pattern.cpp
  text/names.cpp
  text/strings.cpp)
target_include_directories(kp_model PUBLIC . include)

add_library(kp_formats STATIC
  text/escape_json.cpp  # These two need the libraries that kp_model does without.
  text/escape_text.cpp
  formats/dat.cpp
  formats/profile_json.cpp
  formats/profile_json_reader.cpp
  formats/stack_json.cpp
  formats/stack_message.cpp
  formats/stack_text.cpp
  formats/timer_json.cpp
  formats/timer_json_reader.cpp
  formats/timer_text.cpp
  formats/tuning_cache.cpp
  formats/streams/chrome_trace.cpp
  formats/streams/memory_logs.cpp
  formats/streams/perfetto_trace.cpp)
target_link_libraries(kp_formats PUBLIC kp_model fmt::fmt-header-only
  PRIVATE nlohmann_json::nlohmann_json protozero::protozero)

add_subdirectory(formats/html)
add_subdirectory(formats/reports)

add_library(kp_record STATIC
  record/annotations.cpp
  record/busy_time.cpp
  record/clock.cpp
  record/device_ledger.cpp
  record/held_up_thread.cpp
  record/labels.cpp
  record/memory_ledger.cpp
  record/memory_timeline.cpp
  record/node_tree.cpp
  record/repairs.cpp
  record/span_stack.cpp
  record/span_stack_readers.cpp
  record/tick_histogram.cpp
  record/waste_watch.cpp
  record/snapshot/memory_snapshot.cpp
  record/snapshot/open_work.cpp
  record/snapshot/snapshot.cpp)
target_link_libraries(kp_record PUBLIC kp_model Threads::Threads)

add_library(kp_core SHARED
  core/device_dispatcher.cpp
  core/dispatcher.cpp
  core/entry_points.cpp
  core/failure.cpp
  core/fencer.cpp
  core/foreign_tool.cpp
  core/lanes.cpp
  core/memory_dispatcher.cpp
  core/output.cpp
  core/output_files.cpp
  core/own_exports.cpp
  core/roles.cpp
  core/runtimes.cpp
  core/section_dispatcher.cpp
  core/space_usage_log.cpp
  core/span_dispatcher.cpp
  core/stream_file.cpp
  core/threads.cpp
  core/timeline.cpp
  core/tool_chain.cpp
  core/tools_state.cpp
  core/track_layout.cpp
  core/merging/job_merge.cpp
  core/merging/merging_reporter.cpp
  core/merging/mpi_module.cpp
  core/merging/rank_reduction.cpp
  core/saving/dispatcher_saving.cpp
  core/saving/fatal_signals.cpp
  core/saving/saved_file.cpp
  core/saving/watcher.cpp
  core/setup/build_id.cpp
  core/setup/module.cpp
  core/setup/rank.cpp
  core/setup/run_mark.cpp
  core/setup/settings.cpp
  core/setup/tool_list.cpp
  core/setup/vendor_library.cpp
  core/system/file_io.cpp
  core/system/guarded_call.cpp
  core/system/interrupted_code.cpp
  core/system/signal_timer.cpp
  core/system/system.cpp
  core/system/system_threads.cpp)
target_include_directories(kp_core PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(kp_core PUBLIC cxx_std_17)
target_link_libraries(kp_core PRIVATE kp_record kp_formats kp_build_id ${CMAKE_DL_LIBS})
target_compile_options(kp_core PRIVATE $<$<PLATFORM_ID:Linux>:-fno-semantic-interposition>)
# Mangled names in namespace kp: functions, const members, type information, and the thunks of
# second bases.
kp_restrict_exports(kp_core "_ZN2kp*" "_ZNK2kp*" "_ZT?N2kp*" "_ZThn*_N2kp*")
kp_install(kp_core)

add_subdirectory(cuda-module)
add_subdirectory(mpi-module)

# Upstream's package has this target, and projects may name it.
add_library(kp_kernel_shared INTERFACE)
target_link_libraries(kp_kernel_shared INTERFACE kp_core)
add_library(KokkosTools::kp_kernel_shared ALIAS kp_kernel_shared)
install(TARGETS kp_kernel_shared EXPORT KokkosToolsTargets)

kp_add_builtin_tool(kp_kernel_filter kernel-filter/kernel_filter.cpp kernel-filter/patterns.cpp)
kp_add_builtin_tool(kp_kokkos_sampler kokkos-sampler/kokkos_sampler.cpp kokkos-sampler/sample_log.cpp)
kp_add_library_link(kp_kokkos_sampler kp_sampler)
