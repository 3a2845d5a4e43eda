// The two clocks of a call tree whose kernels were timed by the GPU.
#pragma once

#include <vector>

#include "model/call_tree.hpp"
#include "model/kernel_table.hpp"

namespace kp {

/// How long the launching thread was in the node: for a GPU kernel, its launch.
double host_seconds(const CallNode& node);

/// For each node, the GPU time of all that was launched in it or below it.
std::vector<double> device_seconds_within(const CallTree& tree);

/// The tree with those as its times, so that children add up to their parent again.
CallTree by_device_time(CallTree tree);

/// The GPU work from outside Kokkos, a row per name.
std::vector<KernelRow> external_rows(const CallTree& tree);

}  // namespace kp
