#include "cli/analysis/window.hpp"

#include <algorithm>
#include <functional>
#include <stdexcept>

#include "base/text/units.hpp"
#include "model/budget.hpp"
#include "model/gpu_idle.hpp"

namespace kp {
namespace {

Period whole_slices_of(Period wanted, double slice_seconds, double run_seconds) {
  if (wanted.from >= run_seconds) return {run_seconds, run_seconds};
  const auto nearest_end = [&](double seconds) {
    return std::round(seconds / slice_seconds) * slice_seconds;
  };
  const double last_begin = (std::ceil(run_seconds / slice_seconds) - 1) * slice_seconds;
  const double from = std::min(nearest_end(wanted.from), last_begin);
  const double to = wanted.to >= run_seconds ? run_seconds : nearest_end(wanted.to);
  return {from, std::min(run_seconds, std::max(to, from + slice_seconds))};
}

/// A file rounds the slices more than the totals, so the totals are cut by the slices' shares.
void cut_node(CallNode& node, Period window, bool with_gpu_idle) {
  const Slices all = node.slices;
  node.slices.keep(window);
  const auto part_of = [&](double total, Sliced quantity) {
    return total * ratio(node.slices.sum(quantity), all.sum(quantity));
  };
  const auto count_of = [&](std::uint64_t total, Sliced quantity) {
    const double part = std::round(part_of(static_cast<double>(total), quantity));
    return part >= static_cast<double>(total) ? total : static_cast<std::uint64_t>(part);
  };
  MetricValues metrics;
  metrics.add(metric::bytes, count_of(node.bytes(), Sliced::bytes));
  metrics.add(metric::gpu_seconds, part_of(node.gpu_seconds(), Sliced::gpu_seconds));
  metrics.add(metric::launch_seconds, part_of(node.launch_seconds(), Sliced::seconds));
  if (with_gpu_idle)
    metrics.add(metric::gpu_idle_seconds,
                part_of(node.gpu_idle_seconds(), Sliced::gpu_idle_seconds));
  metrics.add(metric::other_threads_seconds,
              part_of(node.other_threads_seconds(), Sliced::seconds));
  // A part of the run has fewer bursts, so its margin is wider for its time.
  metrics.add(metric::gpu_margin_seconds, node.metrics.number(metric::gpu_margin_seconds) *
                                              std::sqrt(part_of(1, Sliced::gpu_seconds)));
  metrics.add(
      metric::untimed_calls,
      count_of(std::get<std::uint64_t>(node.metrics[metric::untimed_calls]), Sliced::calls));
  const bool has_calls = node.timing.calls > 0;
  node.metrics = std::move(metrics);
  node.shapes = {};
  node.timing = {count_of(node.timing.calls, Sliced::calls),
                 part_of(node.timing.seconds, Sliced::seconds)};
  // A call that outlasts the window has ended in none of its slices.
  if (has_calls && node.timing.calls == 0 && node.timing.seconds + node.gpu_seconds() > 0)
    node.timing.calls = 1;
  node.sites.scale_to(static_cast<double>(node.timing.calls));
}

CallTree without_idle_nodes(CallTree tree) {
  std::vector<bool> is_kept(tree.size());
  for (std::size_t index = tree.size() - 1; index > 0; --index) {
    const CallNode& node = tree[index];
    if (is_kept[index] || node.timing.calls > 0 || node.timing.seconds > 0)
      is_kept[index] = is_kept[node.parent] = true;
  }
  CallTree kept;
  std::vector<std::size_t> places(tree.size());
  for (std::size_t index = 0; index < tree.size(); ++index) {
    if (index > 0 && !is_kept[index]) continue;
    places[index] = kept.size();
    tree[index].parent = places[tree[index].parent];
    kept.push_back(std::move(tree[index]));
  }
  return kept;
}

}  // namespace

void cut_to_window(Measurements& profile, std::size_t ranks, double run_seconds,
                   const std::optional<Instant>& from, const std::optional<Instant>& to) {
  if (profile.accounting.with_slices < ranks) {
    throw std::runtime_error(
        "--from and --to need the run's slices, and this profile has none: it is from an older kp, "
        "a passive run, or a thread with over 20,000 call paths");
  }
  const Period wanted{from ? from->in_run_of(run_seconds) : 0,
                      to ? to->in_run_of(run_seconds) : run_seconds};
  if (to && wanted.to <= wanted.from) {
    throw std::runtime_error("--to (" + seconds_text(wanted.to) + ") must be after --from (" +
                             seconds_text(wanted.from) + ')');
  }
  const Slices of_run = profile.tree[0].slices;
  const Period window =
      whole_slices_of(wanted, Slices::seconds_at_level(of_run.level()), run_seconds);
  // A few bursts tell too little of each slice. So in a light run, the GPU is taken to be idle for
  // the same share of a node's own time as in the whole run.
  std::vector<double> idle = own_seconds_of(profile.tree, profile.seconds);
  for (std::size_t index = 0; index < idle.size(); ++index)
    idle[index] = ratio(profile.tree[index].gpu_idle_seconds(), idle[index]);
  for (CallNode& node : profile.tree) cut_node(node, window, !profile.has_gpu_estimates());

  const auto share_of = [&](Sliced quantity) {
    return ratio(profile.tree[0].slices.sum(quantity), of_run.sum(quantity));
  };
  profile.window = window;
  profile.seconds =
      ranks == 1 ? window.to - window.from : profile.seconds * share_of(Sliced::seconds);
  profile.metrics = {};
  DeviceUse& devices = profile.devices;
  devices.gpus.clear();
  devices.busy_seconds *= share_of(Sliced::gpu_busy_seconds);
  devices.busy_margin_seconds *= std::sqrt(share_of(Sliced::gpu_busy_seconds));
  if (devices.kernel_seconds) *devices.kernel_seconds *= share_of(Sliced::gpu_kernel_seconds);
  if (profile.has_gpu_estimates()) {
    const std::vector<double> own = own_seconds_of(profile.tree, profile.seconds);
    std::transform(idle.begin(), idle.end(), own.begin(), idle.begin(), std::multiplies<>());
    share_out_gpu_idle_time(idle, profile);
  }
  profile.tree = without_idle_nodes(std::move(profile.tree));
}

}  // namespace kp
