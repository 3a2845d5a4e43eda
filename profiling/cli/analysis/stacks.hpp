#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "cli/analysis/summary.hpp"

namespace kp {

/// The frame that holds the time for which no span was open.
constexpr std::string_view outside_frame = "(outside kernels and regions)";

/// The tree that a flame graph draws. Where the GPU timed every rank it has the GPU's times, since
/// on the host a kernel is only its launch.
CallTree flame_tree(const Summary& summary);

/// Outermost first.
using Stack = std::vector<std::string_view>;

/// Visits each call path that has time of its own, with the average rank's seconds. Depth first.
void for_each_stack(const Summary& summary, const std::function<void(const Stack&, double)>& visit);

}  // namespace kp
