#pragma once

#include <string>

#include "cli/analysis/summary.hpp"

namespace kp {

/// The average rank's call tree, as a sampled profile in speedscope's own format.
std::string to_speedscope(const Summary& summary);

}  // namespace kp
