#pragma once

#include <map>
#include <string>

#include "autotuner/problem.hpp"

namespace kp::tuning {

/// A row for each problem, with the code that would fix its choice in the source.
std::string closing_table(const std::map<TuningKey, Problem>& problems, bool is_read_only);

}  // namespace kp::tuning
