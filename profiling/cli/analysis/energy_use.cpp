#include "cli/analysis/energy_use.hpp"

namespace kp {
namespace {

/// The slices have a shared counter once for each of its ranks, so they give only the shape.
Slices slices_of_run(const Summary& summary) {
  Slices slices = summary.tree[0].slices;
  slices.scale_to(Sliced::joules, summary.energy.joules());
  return slices;
}

/// Once some ranks have ended, the slices hold a shared counter fewer times, and lose their shape.
bool has_sliced_energy(const Summary& summary) {
  const double of_all_ranks = summary.tree[0].slices.sum(Sliced::joules);
  const bool shares_counters = of_all_ranks > 1.02 * summary.energy.joules();
  const bool ends_unevenly = summary.run_seconds.mean() < 0.97 * summary.run_seconds.max;
  return summary.slice_count() > 0 && slices_of_run(summary).sum(Sliced::joules) > 0 &&
         !(shares_counters && ends_unevenly);
}

}  // namespace

double mean_watts(const Summary& summary) {
  return ratio(summary.energy.joules(), summary.run_seconds.max);
}

std::string hardware_of_source(const std::string& source) {
  if (source == "nvml") return "GPUs";
  if (source == "powercap") return "processors and memory";
  return source == "cray" ? "whole nodes" : source;
}

std::vector<double> watts_by_slice(const Summary& summary) {
  if (!has_sliced_energy(summary)) return {};
  std::vector<double> watts = slices_of_run(summary).amounts(Sliced::joules, summary.slice_count());
  const double width = summary.slice_seconds();
  double begin = 0;
  for (double& amount : watts) {
    amount = ratio(amount, std::min(width, summary.run_seconds.max - begin));
    begin += width;
  }
  return watts;
}

std::map<std::string, RegionEnergy> energy_of_regions(const Summary& summary) {
  // A reading covers a second, and blurs what is shorter than two.
  const int level = Slices::level_for(2 * (Slices::most - 1));
  constexpr double least_own_share = 0.9;
  if (!has_sliced_energy(summary)) return {};
  Slices run = slices_of_run(summary);
  run.coarsen(level);
  const std::vector<double> joules = run.amounts(Sliced::joules, Slices::most);
  const std::vector<double> run_seconds = run.amounts(Sliced::seconds, Slices::most);
  const double width = Slices::seconds_at_level(run.level());

  std::map<std::string, Slices> by_name;
  for_each_row_node(summary.tree, [&](std::size_t index, bool is_outermost) {
    const CallNode& node = summary.tree[index];
    if (node.kind == Kind::region && is_outermost) by_name[node.label] += node.slices;
  });
  std::map<std::string, RegionEnergy> regions;
  for (auto& [name, slices] : by_name) {
    slices.coarsen(run.level());
    const std::vector<double> seconds = slices.amounts(Sliced::seconds, Slices::most);
    double region_joules = 0;
    double own_seconds = 0;
    double covered_seconds = 0;  // Less than the region's time if several threads are in it.
    for (std::size_t slice = 0; slice < Slices::most; ++slice) {
      const double share = std::min(1.0, ratio(seconds[slice], run_seconds[slice]));
      region_joules += share * joules[slice];
      const double begin = static_cast<double>(slice) * width;
      const double length = std::clamp(summary.run_seconds.max - begin, 0.0, width);
      covered_seconds += share * length;
      own_seconds += share * share * length;
    }
    if (covered_seconds >= Slices::seconds_at_level(level) &&
        own_seconds >= least_own_share * covered_seconds)
      regions[name] = {region_joules, region_joules / covered_seconds};
  }
  return regions;
}

}  // namespace kp
