add_library(kp_analysis STATIC
  comparison.cpp
  findings.cpp
  functor_name.cpp
  interrupted_ranks.cpp
  interruption_warning.cpp
  kernel_names.cpp
  noise.cpp
  run_check.cpp
  short_names.cpp
  stacks.cpp
  summary.cpp
  summary_builder.cpp
  totals.cpp)
target_include_directories(kp_analysis PUBLIC ../..)
target_link_libraries(kp_analysis PUBLIC kp_model)
