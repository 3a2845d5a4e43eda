// Space-time-stack's two outputs. Scripts parse them: the layouts are frozen. Both hide rows with
// under `threshold` percent of the run.
#pragma once

#include <string>

#include "space-time-stack/time_trees.hpp"

namespace kp {

std::string to_stack_text(const TimeTrees& trees, double threshold);

std::string to_stack_json(const TimeTrees& trees, double threshold);

}  // namespace kp
