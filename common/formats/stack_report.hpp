// Space-time-stack's two outputs. Scripts parse them: the layouts are frozen. Both hide rows with
// under `threshold` percent of the run.
#pragma once

#include <string>

#include "model/profile.hpp"

namespace kp {

std::string to_stack_text(const Profile& profile, double threshold);

std::string to_stack_json(const Profile& profile, double threshold);

}  // namespace kp
