#include "cli/analysis/totals.hpp"

#include <algorithm>

namespace kp {

Totals::Totals(const Summary& summary) {
  for (const SpanRow& kernel : summary.kernels) {
    if (is_kernel(kernel.kind)) launches += kernel.timing.calls;
  }
  for (const CallNode& node : summary.tree) {
    launch_seconds += node.launch_seconds();
    if (node.kind == Kind::fence && summary.tree[node.parent].launch_seconds() > 0)
      launch_seconds -= node.timing.seconds;
  }
  launch_seconds = std::max(0.0, launch_seconds);
  for (const CopyRow& copy : summary.copies) {
    (copy.fill ? fills : copies) += copy.all;
    std::uint64_t& bytes = copy.fill ? filled_bytes : copied_bytes;
    bytes = byte_sum(bytes, copy.bytes);
  }
  for (const FenceRow& fence : summary.fences) {
    (fence.origin == FenceOrigin::application ? application_fences : kokkos_fences) += fence.all;
  }
  for (const auto& [name, view] : summary.views) {
    allocations += view.use.allocations;
    leaked_bytes = byte_sum(leaked_bytes, view.leaked_bytes);
  }
}

}  // namespace kp
