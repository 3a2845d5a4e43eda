#pragma once

#include <string>
#include <vector>

#include "cli/analysis/summary.hpp"

namespace kp::cli {

/// Each process counts as one rank, however many of `paths` lead to it.
Summary read_summary(const std::vector<std::string>& paths);

}  // namespace kp::cli
