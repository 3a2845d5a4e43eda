#include "model/gpu_idle.hpp"

#include <algorithm>
#include <numeric>

#include "model/budget.hpp"

namespace kp {
namespace {

/// Scales the estimates alike so that they add up to `sum`, except that none passes its limit.
std::vector<double> fit_to_sum(const std::vector<double>& estimates,
                               const std::vector<double>& limits, double sum) {
  std::vector<std::size_t> order;  // By how soon they reach their limit.
  double rest = 0;
  for (std::size_t index = 0; index < estimates.size(); ++index) {
    if (estimates[index] > 0) order.push_back(index);
    rest += estimates[index];
  }
  std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return limits[a] / estimates[a] < limits[b] / estimates[b];
  });
  std::vector<double> fitted(estimates.size());
  for (const std::size_t index : order) {
    fitted[index] = std::min(limits[index], sum * std::min(1.0, ratio(estimates[index], rest)));
    sum -= fitted[index];
    rest -= estimates[index];
  }
  return fitted;
}

double surely_idle_seconds(const Measurements& profile) {
  const bool lacks_work = std::any_of(
      profile.tree.begin(), profile.tree.end(),
      [](const CallNode& node) { return node.metrics.number(metric::untimed_calls) > 0; });
  const DeviceUse& devices = profile.devices;
  return lacks_work ? 0 : profile.seconds - devices.busy_seconds - devices.busy_margin_seconds;
}

}  // namespace

double share_out_gpu_idle_time(const std::vector<double>& estimates, Measurements& profile) {
  const double idle = std::max(0.0, profile.seconds - profile.devices.busy_seconds);
  const double estimated = std::accumulate(estimates.begin(), estimates.end(), 0.0);
  const double shared = std::min(idle, std::max(estimated, surely_idle_seconds(profile)));
  const std::vector<double> fitted =
      fit_to_sum(estimates, own_seconds_of(profile.tree, profile.seconds), shared);
  for (std::size_t index = 0; index < fitted.size(); ++index)
    profile.tree[index].metrics.add(metric::gpu_idle_seconds, fitted[index]);
  return shared;
}

}  // namespace kp
