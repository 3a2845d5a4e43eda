#pragma once

#include <string>
#include <string_view>

#include "kp/api.hpp"

namespace kp {

/// Inside a `catch`: what the exception says.
std::string current_cause();

/// Inside a `catch`: warns of the exception, as `<context>: <cause>`.
KP_API void report_failure(std::string_view context) noexcept;

/// Runs `work`. An exception costs a message, and never reaches the application.
template <class Work>
void contain_failure(
    Work work, const char* context = "an event was lost, so the report may be wrong") noexcept {
  try {
    work();
  } catch (...) {
    report_failure(context);
  }
}

}  // namespace kp
