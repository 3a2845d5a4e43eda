#pragma once

#include <string>
#include <vector>

#include "cli/analysis/summary.hpp"

namespace kp {

/// A fact about how a kernel was launched, such as its registers, that differs between the runs.
struct LaunchChange {
  std::string kernel;
  std::string fact;
  std::string before;
  std::string after;
};

/// Of each kernel's longest group of launches, and of how busy its threads were.
std::vector<LaunchChange> launch_changes(const Summary& before, const Summary& after);

}  // namespace kp
