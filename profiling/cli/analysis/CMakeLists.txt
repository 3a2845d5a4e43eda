kp_single_threaded()

add_library(kp_analysis STATIC
  accounts.cpp
  comparison.cpp
  costs.cpp
  hardware_text.cpp
  interruption_warning.cpp
  launch_changes.cpp
  run_check.cpp
  select.cpp
  short_names.cpp
  sites.cpp
  summary.cpp
  summary_builder.cpp
  thin_wrappers.cpp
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
