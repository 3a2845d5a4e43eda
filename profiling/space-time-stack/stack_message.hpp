// Time trees on their way from one rank to another. This is never stored.
#pragma once

#include <string>

#include "space-time-stack/time_trees.hpp"

namespace kp {

std::string to_stack_message(const TimeTrees& trees);

/// Throws if the message is cut short.
TimeTrees from_stack_message(const std::string& message);

}  // namespace kp
