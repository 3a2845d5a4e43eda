#pragma once

#include <string>

#include "cli/analysis/summary.hpp"

namespace kp {

/// For flame graph programs: a line `outer;inner <nanoseconds>` for each call path's own time on
/// the average rank.
std::string to_folded(const Summary& summary);

}  // namespace kp
