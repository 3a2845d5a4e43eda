#include "cli/analysis/accounts.hpp"

#include <map>
#include <tuple>

#include "cli/analysis/summary.hpp"

namespace kp {
namespace {

/// Stands in for a sum's spread, which is not known: the parts can be slowest on different ranks.
void add_alike(JobRow& sum, const JobRow& row) {
  if (row.timing.seconds > sum.timing.seconds) sum.rank_seconds = row.rank_seconds;
  sum.timing.seconds += row.timing.seconds;
}

std::size_t innermost_region(const CallTree& tree, std::size_t index) {
  while (index != 0 && tree[index].kind != Kind::region) index = tree[index].parent;
  return index;
}

}  // namespace

std::vector<JobRow> host_function_rows(const std::vector<JobRow>& rows, double host_seconds,
                                       const Accounting& accounting, const SiteNames& names) {
  std::map<std::string, JobRow> by_name;
  double sampled = 0;
  for (const JobRow& row : rows) {
    if (row.kind != Kind::function) continue;
    JobRow& function = by_name[names.function_name(row.label)];
    add_alike(function, row);
    if (names.has_line(row.label)) function.sites.add(row.label, row.timing.seconds);
    sampled += row.timing.seconds;
  }
  const double gap = host_seconds - sampled;
  const bool is_chance = gap <= 3 * std::sqrt(sampled * accounting.sample_seconds);
  if (!is_chance && accounting.has_any())
    by_name[std::string(leaf_label::not_sampled)].timing.seconds = gap;
  std::vector<JobRow> functions;
  for (auto& [name, row] : by_name) {
    row.kind = Kind::function;
    row.label = name;
    row.timing.seconds =
        to_nanoseconds(row.timing.seconds * (is_chance ? ratio(host_seconds, sampled) : 1));
    functions.push_back(std::move(row));
  }
  sort_largest_first(functions, [](const JobRow& row) { return row.timing.seconds; });
  return functions;
}

const char* budget_title(BudgetRow row, bool is_device_timed) {
  constexpr ByBudgetRow<const char*> titles{
      {"In kernels", "In copies", "In fences", "In MPI", "In host code", "Blocked"}};
  return row == BudgetRow::kernels && is_device_timed ? "In launches" : titles.of(row);
}

void fit_leaves_into_parents(CallTree& tree) {
  std::vector<double> room = own_seconds_of(tree, tree[0].timing.seconds);
  // Blocked time is measured and the functions are estimated, so it has the first claim.
  for (const Kind kind : {Kind::blocked, Kind::function}) {
    std::vector<double> claimed(tree.size());
    for (const CallNode& node : tree)
      claimed[node.parent] += node.kind == kind ? node.timing.seconds : 0;
    for (CallNode& node : tree) {
      if (node.kind == kind && claimed[node.parent] > room[node.parent])
        node.timing.seconds =
            to_nanoseconds(node.timing.seconds * room[node.parent] / claimed[node.parent]);
    }
    for (std::size_t index = 0; index < tree.size(); ++index)
      room[index] = std::max(0.0, room[index] - claimed[index]);
  }
}

std::optional<GpuBudget> gpu_budget_of(const CallTree& tree, const DeviceUse& devices) {
  if (!devices.kernel_seconds) return std::nullopt;
  const std::vector<BudgetRow> rows = budget_rows_of(tree);
  const std::vector<double> own = own_seconds_of(tree, tree[0].timing.seconds);
  std::vector<double> idle(tree.size());
  for (std::size_t index = 0; index < tree.size(); ++index)
    idle[index] = tree[index].gpu_idle_seconds();
  // If the GPU was idle for nearly all of a node's host code, it was so for each function there.
  constexpr double nearly_all = 0.8;
  for (std::size_t index = 1; index < tree.size(); ++index) {
    const CallNode& leaf = tree[index];
    const double idle_share = ratio(tree[leaf.parent].gpu_idle_seconds(), own[leaf.parent]);
    if (!explains_own_time(leaf.kind) || idle_share < nearly_all) continue;
    idle[index] = leaf.timing.seconds * idle_share;
    idle[leaf.parent] -= idle[index];
  }

  std::map<std::tuple<BudgetRow, std::string, std::string>, double> seconds_by_row;
  for (std::size_t index = 0; index < tree.size(); ++index) {
    if (idle[index] < 1e-9) continue;
    std::size_t named = index;  // A copy stands for its own fences and kernels.
    while (rows[index] == BudgetRow::copies && tree[named].kind != Kind::copy)
      named = tree[named].parent;
    const bool has_name = tree[named].kind != Kind::region && tree[named].kind != Kind::blocked;
    seconds_by_row[{rows[index], has_name ? tree[named].label : "",
                    tree[innermost_region(tree, index)].label}] += idle[index];
  }
  GpuBudget budget{*devices.kernel_seconds,
                   std::max(0.0, devices.busy_seconds - *devices.kernel_seconds),
                   std::max(0.0, tree[0].timing.seconds - devices.busy_seconds),
                   {}};
  for (const auto& [key, seconds] : seconds_by_row) {
    const auto& [activity, name, region] = key;
    budget.idle_by.push_back({activity, name, region, to_nanoseconds(seconds)});
  }
  sort_largest_first(budget.idle_by, [](const IdleRow& row) { return row.seconds; });
  return budget;
}

bool do_kernels_overlap(const Measurements& profile) {
  if (profile.is_cut()) return profile.had_overlapping_kernels;
  double seconds = 0;
  for (const CallNode& node : profile.tree) {
    for (const LaunchGroup& group : node.shapes.all()) seconds += group.seconds;
  }
  return seconds > 1.3 * profile.devices.kernel_seconds.value_or(0);
}

ByBudgetRow<std::vector<double>> budget_by_slice(const CallTree& tree, std::size_t slices) {
  CallTree in_slice;
  std::vector<std::vector<double>> seconds;
  for (const CallNode& node : tree) {
    CallNode& copy = in_slice.emplace_back();
    copy.parent = node.parent;
    copy.kind = node.kind;
    copy.metrics.add(metric::launch_seconds, node.launch_seconds());
    const double followed_share =
        1 - std::min(1.0, ratio(node.other_threads_seconds(), node.timing.seconds));
    for (double& amount : seconds.emplace_back(node.slices.amounts(Sliced::seconds, slices)))
      amount *= followed_share;
  }
  ByBudgetRow<std::vector<double>> series{};
  for (std::size_t slice = 0; slice < slices; ++slice) {
    for (std::size_t index = 0; index < tree.size(); ++index)
      in_slice[index].timing.seconds = seconds[index][slice];
    const ByBudgetRow<double> budget = budget_of(in_slice, seconds[0][slice]);
    for (const BudgetRow row : budget_rows) series.of(row).push_back(budget.of(row));
  }
  return series;
}

}  // namespace kp
