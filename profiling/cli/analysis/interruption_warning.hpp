#pragma once

#include <string>

#include "cli/analysis/run_check.hpp"
#include "cli/analysis/summary.hpp"

namespace kp {

/// Says where the ranks of an incomplete run stood. When a job hangs, most ranks wait in one place
/// for the few that are at fault, so ranks are grouped by their place, and the smallest group comes
/// first. Only ranks that crashed come before that.
std::string interruption_warning(const Summary& summary, const RunCheck& files);

}  // namespace kp
