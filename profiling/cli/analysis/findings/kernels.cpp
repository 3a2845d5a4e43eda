// The findings on single kernels: `tiny-kernels`, `low-parallelism`, `poor-tile`, `far-from-limit`
// and `unlabelled-kernels`.
#include "base/text/units.hpp"
#include "cli/analysis/findings/adviser.hpp"
#include "kokkos/metadata.hpp"

namespace kp {
namespace {

/// What the launches of a tiny kernel cost, if `typical` is the time of one call.
Saving cost_of_launches(const Adviser& adviser, const JobRow& kernel, double typical) {
  constexpr double serial_launch_seconds = 40e-9;
  constexpr double longest_launch_of_one_thread = 1e-6;
  const Summary& summary = adviser.summary;
  if (kernel.metrics.number(metric::launch_seconds) > 0)
    return adviser.saving_without(summary.launches.at({kernel.label, kernel.kind}));
  const double calls = summary.per_rank(kernel.timing.calls);
  const bool has_one_thread = summary.timing == TimingMethod::host && summary.hardware.threads == 1;
  const auto device = summary.run.metadata.find(default_device_key);
  const bool is_openmp =
      device != summary.run.metadata.end() && back_end_name(device->second) == "OpenMP";
  if (has_one_thread && !is_openmp) return {calls * serial_launch_seconds};
  if (has_one_thread) return {calls * std::min(typical, longest_launch_of_one_thread), true};
  const double all = calls * std::max(0.0, typical - OwnCost(summary).inside_call());
  const double parallel = kernel.metrics.number(metric::parallel_seconds);
  if (parallel == 0) return {all, true};
  return {all *
          std::max(0.0, 1 - kernel.metrics.number(metric::slowest_thread_seconds) / parallel)};
}

void check_tiny_kernel(Adviser& adviser, const JobRow& kernel) {
  constexpr double least_launches = 1000;
  const Summary& summary = adviser.summary;
  // Between fences, those take about half of the time.
  const double tiny_seconds = summary.timing == TimingMethod::fenced ? 20e-6 : 5e-6;
  const Timing& timing = kernel.timing;
  const double mean = ratio(timing.seconds, static_cast<double>(timing.calls));
  // Only the short calls count, and the median keeps a few long ones from hiding them.
  const double typical = timing.durations.empty() ? mean : timing.durations.percentile(0.5);
  if (summary.per_rank(timing.calls) < least_launches || typical > tiny_seconds) return;
  const Saving saving = cost_of_launches(adviser, kernel, std::min(mean, typical));
  if (!adviser.matters(saving.seconds)) return;
  adviser.add_for_all_ranks(
      "tiny-kernels", kernel.label, kernel.sites,
      counted(timing.calls, "launch", "launches") + " of about " + seconds_text(typical) +
          " each, so launching is much of the cost",
      "Fuse it with its neighbours, or move the loop around it into the kernel "
      "with an MDRangePolicy or a TeamPolicy.",
      saving);
}

/// Below this, a kernel's time is mostly that of starting it.
bool is_long_enough(const LaunchGroup& group) {
  return group.seconds >= 20e-6 * static_cast<double>(group.launches);
}

/// The share of its time that a group of launches could lose with more parallel work, or 0.
double share_lost_to_few_threads(const LaunchGroup& group, Kind /*kind*/) {
  // For each multiprocessor. With the first it can hide the memory's latency.
  constexpr double enough_threads = 1024;
  constexpr double too_few_threads = 128;
  const LaunchShape& shape = group.shape;
  if (shape.multiprocessors == 0) return 0;
  const double blocks = group.mean_blocks() / shape.multiprocessors;
  const double threads = blocks * shape.block_threads();
  if (blocks > 0.5 && threads > too_few_threads) return 0;
  // More blocks help only as far as they fit.
  return std::max(0.0, 1 - std::max(threads / enough_threads, blocks / shape.resident_blocks));
}

/// Likewise, with a larger tile.
double share_lost_to_small_tiles(const LaunchGroup& group, Kind kind) {
  constexpr double good_tile_points = 256;
  // A GPU starts a block every 0.6 ns at best. A kernel near that rate spends its time on this.
  constexpr double most_seconds_per_block = 1.2e-9;
  const LaunchShape& shape = group.shape;
  if (shape.tile_points == 0 || shape.tile_points > good_tile_points / 4) return 0;
  if (kind == Kind::parallel_reduce) {
    // Each block takes one tile at a time, and its other threads stand by.
    const bool has_tiles_to_join = group.mean_blocks() >= shape.block_threads();
    return has_tiles_to_join ? std::max(0.0, 1 - shape.tile_points / shape.block_threads()) : 0;
  }
  const bool is_starting_blocks = group.seconds <= most_seconds_per_block * group.blocks;
  return is_starting_blocks ? 1 - shape.tile_points / good_tile_points : 0;
}

struct ShapeLoss {
  double seconds = 0;
  const LaunchGroup* worst = nullptr;
};

/// A faster kernel gains no more than the host spends waiting for the GPU.
double gain_of_faster_kernel(double seconds, const Summary& summary) {
  // A GPU that is mostly busy holds the host up, also where that looks like host code.
  if (summary.kernel_seconds.sum >= summary.seconds / 2) return seconds;
  double host_only = 0;
  for (const BudgetRow row : {BudgetRow::mpi, BudgetRow::host, BudgetRow::blocked})
    host_only += summary.budget.of(row).mean();
  return std::min(seconds, summary.run_seconds.mean() - host_only);
}

/// Of the average rank.
template <class Share>
ShapeLoss loss_of(const JobRow& kernel, const Summary& summary, Share share_lost) {
  ShapeLoss loss;
  double worst_seconds = 0;
  for (const LaunchGroup& group : kernel.shapes.all()) {
    const double seconds =
        is_long_enough(group) ? group.seconds * share_lost(group, kernel.kind) : 0;
    loss.seconds += summary.per_rank(seconds);
    if (seconds > worst_seconds) std::tie(worst_seconds, loss.worst) = std::pair(seconds, &group);
  }
  loss.seconds = gain_of_faster_kernel(loss.seconds, summary);
  return loss;
}

bool check_tile(Adviser& adviser, const JobRow& kernel) {
  const auto [seconds, worst] = loss_of(kernel, adviser.summary, share_lost_to_small_tiles);
  if (worst == nullptr || !adviser.matters(seconds)) return false;
  const std::string tile =
      "Its MDRangePolicy has tiles of " + counted(worst->shape.tile_points, "point") + ", so ";
  adviser.add(
      "poor-tile", kernel.label, kernel.sites,
      kernel.kind == Kind::parallel_reduce
          ? tile + "only so many of a block's " + rounded_text(worst->shape.block_threads()) +
                " threads work"
          : tile + "the GPU spends its time starting " +
                count_text(static_cast<std::uint64_t>(std::min(worst->mean_blocks(), 1e18))) +
                " small blocks",
      "Pass a tile of 256 points, such as {64, 4}, let kp/tuned.hpp choose one, or use a "
      "flat RangePolicy.",
      {seconds, true});
  return true;
}

bool check_parallelism(Adviser& adviser, const JobRow& kernel) {
  const auto [seconds, worst] = loss_of(kernel, adviser.summary, share_lost_to_few_threads);
  if (worst == nullptr || !adviser.matters(seconds)) return false;
  adviser.add("low-parallelism", kernel.label, kernel.sites,
              "A launch has " + rounded_text(worst->mean_blocks()) + " blocks of " +
                  rounded_text(worst->shape.block_threads()) + " threads, for " +
                  counted(worst->shape.multiprocessors, "multiprocessor"),
              "Make its inner loop parallel too, with a flat range, an MDRangePolicy or a "
              "TeamPolicy, or give each GPU more work.",
              {seconds, true});
  return true;
}

void check_limits(Adviser& adviser, const JobRow& kernel) {
  constexpr double far_share = 0.3;
  constexpr double reachable_share = 0.8;
  constexpr double least_share_of_run = 0.05;
  const Summary& summary = adviser.summary;
  const std::optional<KernelLimits> limits = summary.limits_of(kernel);
  if (!limits || !limits->has_figures() || limits->highest_share() >= far_share) return;
  const double seconds =
      gain_of_faster_kernel(summary.per_rank(kernel.metrics.number(metric::gpu_seconds)) *
                                (1 - limits->highest_share() / reachable_share),
                            summary);
  if (!adviser.matters(seconds, least_share_of_run)) return;
  const auto text = [](double share) { return rounded_text(100 * share) + '%'; };
  const bool has_idle_multiprocessors = limits->active_share < 0.5;
  adviser.add(
      "far-from-limit", kernel.label, kernel.sites,
      "It uses " + text(limits->memory_share()) + " of the memory system's peak and " +
          text(limits->compute_share) + " of the arithmetic's, with " + text(limits->active_share) +
          " of the multiprocessors at work",
      has_idle_multiprocessors
          ? "A few blocks run long after the others: split the longest iterations, with a "
            "TeamPolicy for example."
          : "Its threads mostly wait. Look for atomics on few addresses, which a reduction "
            "or a ScatterView avoids, for barriers, and for loads that depend on each other.",
      {seconds, true});
}

}  // namespace

void check_kernels(Adviser& adviser) {
  // Small kernels on several streams can fill a GPU together.
  const bool overlap = do_kernels_overlap(adviser.summary);
  for (const JobRow& kernel : adviser.summary.kernels) {
    if (!is_applications(kernel)) continue;
    if (!adviser.is_oversubscribed() || kernel.metrics.number(metric::launch_seconds) > 0)
      check_tiny_kernel(adviser, kernel);
    // These two name a cause, and so say more than the counters.
    if (check_tile(adviser, kernel) || (!overlap && check_parallelism(adviser, kernel))) continue;
    check_limits(adviser, kernel);
  }
}

void check_labels(Adviser& adviser) {
  constexpr double least_unlabelled_share = 0.1;
  const JobRow* longest = nullptr;
  Timing unlabelled;
  double all_seconds = 0;
  for (const JobRow& kernel : adviser.summary.kernels) {
    all_seconds += kernel.timing.seconds;
    if (!kernel.is_type_name) continue;
    if (longest == nullptr) longest = &kernel;
    unlabelled += {kernel.timing.calls, kernel.timing.seconds};
  }
  if (longest == nullptr || unlabelled.seconds <= least_unlabelled_share * all_seconds) return;
  adviser.add_for_all_ranks(
      "unlabelled-kernels", longest->label, longest->sites,
      rounded_text(percent(unlabelled.seconds, all_seconds)) + "% of kernel time, in " +
          counted(unlabelled.calls, "launch", "launches") +
          ", is under C++ type names such as this one",
      "Pass a label as the first argument: parallel_for(\"name\", policy, functor).");
}

}  // namespace kp
