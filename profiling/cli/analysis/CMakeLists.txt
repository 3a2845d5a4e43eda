kp_single_threaded()

add_library(kp_analysis STATIC
  accounts.cpp
  comparison.cpp
  findings.cpp
  imbalance.cpp
  interruption_warning.cpp
  run_check.cpp
  select.cpp
  short_names.cpp
  sites.cpp
  slowdown.cpp
  summary.cpp
  summary_builder.cpp
  thin_wrappers.cpp
  window.cpp)
target_include_directories(kp_analysis PUBLIC ../..)
target_link_libraries(kp_analysis PUBLIC kp_model)
