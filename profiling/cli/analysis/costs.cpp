#include "cli/analysis/costs.hpp"

#include <algorithm>

namespace kp {
namespace {

double own_seconds_of_calls(const CallNode& node, const OwnCost& cost) {
  const double per_record = node.gpu_seconds() > 0 ? cost.gpu_record_seconds : 0;
  return static_cast<double>(node.timing.calls) * (cost.per_call(node.kind) + per_record);
}

}  // namespace

OwnCost::OwnCost(const Measurements& job) {
  if (const GpuBursts& bursts = job.gpu_bursts; job.has_gpu_estimates()) {
    // Some ranks may have stayed attached throughout. A part of the run does not show how many.
    const double all =
        job.is_cut() ? bursts.run_seconds : std::max(bursts.run_seconds, job.seconds);
    gpu_record_seconds *= 1 - ratio(bursts.run_seconds - bursts.seconds, all);
  }
  const CallbackCost& timed = job.accounting.callback_cost;
  if (timed.callbacks == 0 || timed.fences == 0) return;
  callback_seconds = timed.seconds / static_cast<double>(timed.callbacks);
  fence_seconds = timed.seconds / static_cast<double>(timed.fences);
}

// The ratios are those of loops of one event, where all but regions and MPI take the fast path.
double OwnCost::per_call(Kind kind) const {
  if (kind == Kind::fence) return fence_seconds;
  if (kind == Kind::copy) return 2.2 * callback_seconds;
  if (kind == Kind::region || kind == Kind::mpi) return 2 * callback_seconds;
  return is_kernel(kind) ? 1.2 * callback_seconds : 0;
}

double own_seconds_in(const Measurements& job) {
  const OwnCost cost(job);
  double seconds = 0;
  for (std::size_t index = 1; index < job.tree.size(); ++index)
    seconds += own_seconds_of_calls(job.tree[index], cost);
  for (const auto& [name, use] : job.views)
    seconds += 3 * cost.callback_seconds * static_cast<double>(use.allocations);
  // Setting up a GPU's counters is no call, and only the samples tell of it.
  double sampled = 0;
  for (const CallNode& node : job.tree)
    sampled += node.label == leaf_label::kp_itself ? node.timing.seconds : 0;
  const double chance = 3 * std::sqrt(sampled * job.accounting.sample_seconds);
  return std::min(std::max(seconds, sampled - chance), job.seconds);
}

std::vector<Waits> waits_of(const Measurements& job, const std::vector<MetricValues>& within) {
  constexpr double label_seconds = 25e-9;  // Kokkos builds one for each call, before its begin.
  // After a wait the GPU is mostly idle for the next launches, which their records slow.
  constexpr double share_without_records = 0.7;
  constexpr double seconds_between_kernels = 1e-6;  // Even if they are queued already.
  const OwnCost cost(job);
  const CallTree& tree = job.tree;
  std::vector<Waits> waits(tree.size());
  std::vector<double> own_below(tree.size());
  std::vector<double> seconds_below(tree.size());
  for (std::size_t index = tree.size() - 1; index > 0; --index) {
    const CallNode& node = tree[index];
    own_below[node.parent] += own_below[index] + own_seconds_of_calls(node, cost);
    seconds_below[node.parent] += node.timing.seconds;

    const auto calls = static_cast<double>(node.timing.calls);
    const bool is_launch = is_kernel(node.kind);
    const MetricValues& metrics = is_launch ? node.metrics : within[index];
    const double records = node.gpu_seconds() > 0 ? calls * cost.gpu_record_seconds : 0;
    const double host = node.timing.seconds - calls * cost.inside_call() - records -
                        (is_launch ? seconds_below[index] : own_below[index]);
    const double busy = metrics.number(metric::gpu_seconds);
    double gpu = metrics.number(metric::gpu_idle_seconds) + busy - records +
                 metrics.number(metric::idle_after_seconds) * share_without_records;
    if (is_launch) gpu = std::max(gpu, busy + calls * seconds_between_kernels);
    waits[index] = {node.timing.calls, std::max(0.0, host) + calls * label_seconds,
                    std::max(0.0, gpu)};
  }
  return waits;
}

}  // namespace kp
