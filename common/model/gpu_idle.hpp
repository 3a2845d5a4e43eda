// A GPU's idle time is known in all, and only estimated for each place where the host was.
#pragma once

#include <vector>

#include "model/profile.hpp"

namespace kp {

/// Gives each node its `gpu_idle_seconds`: in proportion to its estimate, and at most its own time.
/// Returns the time that there was to share. In a light run, idle time that may really be work
/// which no burst saw goes to no node, so that no advice promises to save it.
double share_out_gpu_idle_time(const std::vector<double>& estimates, Measurements& profile);

}  // namespace kp
