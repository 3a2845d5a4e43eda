// What stops a series of runs from scaling.
#pragma once

#include "cli/analysis/scaling.hpp"

namespace kp {

/// Sets the `limit` and `verdict` of a series that has its rows.
void find_limit(ScalingSeries& series, bool is_weak, const KernelNames& names);

}  // namespace kp
