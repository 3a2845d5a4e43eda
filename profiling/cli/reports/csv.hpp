#pragma once

#include <string>

#include "cli/analysis/summary.hpp"

namespace kp {

/// One table of the kernels, regions, sections, copies, fences and memory peaks.
std::string to_csv(const Summary& summary);

}  // namespace kp
