kp_single_threaded()

add_library(kp_analysis STATIC
  accounts.cpp
  comparison.cpp
  comparison_warnings.cpp
  costs.cpp
  energy_use.cpp
  hardware_text.cpp
  interruption_warning.cpp
  kernel_limits.cpp
  launch_changes.cpp
  repeats.cpp
  run_check.cpp
  run_quantities.cpp
  scaling.cpp
  scaling_run.cpp
  scaling_verdict.cpp
  select.cpp
  short_names.cpp
  sites.cpp
  summary.cpp
  summary_builder.cpp
  thin_wrappers.cpp
  time_noise.cpp
  window.cpp
  findings/findings.cpp
  findings/host_code.cpp
  findings/imbalance.cpp
  findings/kernels.cpp
  findings/slowdown.cpp
  findings/threads.cpp
  findings/views.cpp
  findings/waits.cpp)
target_include_directories(kp_analysis PUBLIC ../..)
target_link_libraries(kp_analysis PUBLIC kp_model)
