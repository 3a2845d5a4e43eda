// The finding `slowdown`: a kernel or region whose calls get dearer as the run goes on.
#include <algorithm>
#include <numeric>
#include <utility>

#include "base/text/units.hpp"
#include "cli/analysis/findings/adviser.hpp"

namespace kp {
namespace {

constexpr std::size_t most_stages = 15;
constexpr std::size_t fewest_stages = 6;
constexpr double least_calls_in_stage = 3;  // On the average rank.
constexpr double least_growth = 1.25;
constexpr double least_slowdown_share = 0.05;
constexpr double least_slowdown_seconds = 10e-3;
/// A region is not named if what is named inside it has this much of its cost.
constexpr double explained_share = 0.6;

/// Slices that follow each other.
struct Stage {
  double calls = 0;
  double seconds = 0;

  double each() const { return seconds / calls; }
};

struct Growth {
  double early = 0;  ///< The time of a call, like the next.
  double late = 0;
  double seconds = 0;  ///< What the later calls took beyond `early`, on all ranks.
};

/// With about equal numbers of calls. A call can be longer than a slice, and needs several. Time in
/// MPI is left out: it grows when other ranks get slower, wherever that is.
std::vector<Stage> stages_of(const CallNode& node, const Slices& mpi_within,
                             const Summary& summary) {
  const Sliced time =
      node.gpu_seconds() > 0 && is_kernel(node.kind) ? Sliced::gpu_seconds : Sliced::seconds;
  const std::vector<double> calls = node.slices.amounts(Sliced::calls, Slices::most);
  const std::vector<double> seconds = node.slices.amounts(time, Slices::most);
  const std::vector<double> in_mpi = mpi_within.amounts(time, Slices::most);
  const double least_calls =
      std::max(std::accumulate(calls.begin(), calls.end(), 0.0) / (most_stages + 1),
               least_calls_in_stage * static_cast<double>(summary.rank_count()));
  std::vector<Stage> stages;
  Stage stage;
  for (std::size_t slice = 0; slice < Slices::most; ++slice) {
    stage.calls += calls[slice];
    stage.seconds += std::max(0.0, seconds[slice] - in_mpi[slice]);
    if (stage.calls >= least_calls) stages.push_back(std::exchange(stage, {}));
  }
  if (!stages.empty())
    stages.back() = {stages.back().calls + stage.calls, stages.back().seconds + stage.seconds};
  return stages;
}

/// The last third of the calls must be dearer than the first, in all but one of its stages, so that
/// neither a warm-up, nor a stall, nor calls that merely vary pass for a trend.
std::optional<Growth> growth_of(const std::vector<Stage>& stages) {
  if (stages.size() < fewest_stages) return std::nullopt;
  const std::size_t third = stages.size() / 3;
  const auto sorted_costs = [&](std::size_t first) {
    std::vector<double> costs;
    for (std::size_t stage = first; stage < first + third; ++stage)
      costs.push_back(stages[stage].each());
    std::sort(costs.begin(), costs.end());
    return costs;
  };
  const std::vector<double> early = sorted_costs(0);
  const std::vector<double> late = sorted_costs(stages.size() - third);
  const std::size_t outliers = third > 3 ? 1 : 0;
  Growth growth{early[third / 2], late[(third - 1) / 2]};
  if (growth.early <= 0 || growth.late < least_growth * growth.early ||
      late[outliers] <= early[third - 1 - outliers])
    return std::nullopt;
  for (std::size_t stage = third; stage < stages.size(); ++stage) {
    const double each = std::clamp(stages[stage].each(), growth.early, late[third - 1 - outliers]);
    growth.seconds += (each - growth.early) * stages[stage].calls;
  }
  return growth;
}

Finding finding_of(const CallNode& node, const Growth& growth, bool has_mpi,
                   const Summary& summary) {
  return {"slowdown",
          node.label,
          "A call takes " + seconds_text(growth.early) + " in the first third of its calls, and " +
              seconds_text(growth.late) + " in the last" +
              (has_mpi ? ", without its time in MPI." : "."),
          "If its work should not grow, see what piles up, such as particles, mesh blocks or "
          "disorder in "
          "memory. kp report --to 25% and --from 75% show both ends.",
          summary.per_rank(growth.seconds),
          0,
          summary.site_names.rows(node.sites)};
}

}  // namespace

// By call path, since one label can do different work in the set-up and in the steps.
std::vector<Finding> find_slowdowns(const Summary& summary) {
  if (summary.slice_count() == 0 || summary.mixes_runs || summary.mixes_timing()) return {};
  const CallTree& tree = summary.tree;
  const double least = std::max(least_slowdown_seconds * static_cast<double>(summary.rank_count()),
                                least_slowdown_share * summary.seconds);
  std::vector<double> named_within(tree.size());
  std::vector<Slices> mpi_within(tree.size());
  std::map<std::string, Finding> by_name;
  for (std::size_t index = tree.size() - 1; index > 0; --index) {
    const CallNode& node = tree[index];
    // A few bursts that happen to rise would pass for a trend.
    const bool is_estimate = summary.has_gpu_estimates() && node.launch_seconds() > 0;
    const bool may_matter = (is_kernel(node.kind) || node.kind == Kind::region) && !is_estimate &&
                            node.work_seconds() >= least;
    const std::optional<Growth> growth =
        may_matter ? growth_of(stages_of(node, mpi_within[index], summary)) : std::nullopt;
    if (growth && growth->seconds >= least &&
        named_within[index] < explained_share * growth->seconds) {
      named_within[index] = growth->seconds;
      Finding finding = finding_of(node, *growth, !mpi_within[index].empty(), summary);
      if (Finding& known = by_name[node.label]; finding.seconds > known.seconds)
        known = std::move(finding);
    }
    mpi_within[node.parent] += node.kind == Kind::mpi ? node.slices : mpi_within[index];
    named_within[node.parent] += named_within[index];
  }
  std::vector<Finding> findings;
  findings.reserve(by_name.size());
  for (auto& [name, finding] : by_name) findings.push_back(std::move(finding));
  return findings;
}

}  // namespace kp
