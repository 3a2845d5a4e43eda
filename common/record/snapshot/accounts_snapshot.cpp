#include "record/snapshot/accounts_snapshot.hpp"

#include <algorithm>
#include <set>

#include "model/budget.hpp"
#include "model/gpu_idle.hpp"

namespace kp {
namespace {

void fit_slices(CallNode& node, double run_seconds) {
  const std::array<std::pair<Sliced, double>, 5> totals{
      {{Sliced::calls, static_cast<double>(node.timing.calls)},
       {Sliced::seconds, node.timing.seconds},
       {Sliced::bytes, static_cast<double>(node.bytes())},
       {Sliced::gpu_seconds, node.gpu_seconds()},
       {Sliced::gpu_idle_seconds, node.gpu_idle_seconds()}}};
  for (const auto& [quantity, total] : totals) {
    if (node.slices.sum(quantity) == 0)
      node.slices.add(quantity, total, {run_seconds, run_seconds});
    node.slices.scale_to(quantity, total);
  }
}

}  // namespace

/// A long run samples thousands of functions once or twice, and they would fill the file. So only
/// the longest keep their region, and only the longest of the rest their name.
void add_host_leaves(const HostLedger::Leaves& leaves, const PlaceNode& place,
                     CallTreeBuilder& tree) {
  constexpr std::size_t most_in_regions = 400;
  constexpr std::size_t most_other_names = 200;
  std::vector<const HostLedger::Leaves::value_type*> longest_first;
  for (const auto& entry : leaves) longest_first.push_back(&entry);
  std::stable_sort(longest_first.begin(), longest_first.end(),
                   [](auto* a, auto* b) { return a->second.seconds > b->second.seconds; });
  std::size_t functions = 0;
  std::set<std::string_view> other_names;
  for (const auto* entry : longest_first) {
    const auto& [region, kind, full_label] = entry->first;
    std::string_view label = full_label;
    const bool is_folded = kind == Kind::function && ++functions > most_in_regions;
    if (is_folded && other_names.size() < most_other_names) other_names.insert(label);
    if (is_folded && other_names.count(label) == 0) label = leaf_label::other_functions;
    const std::size_t parent = is_folded || region == nullptr ? 0 : place(*region);
    CallNode& node = tree[tree.child(parent, kind, label)];
    node.timing.seconds += entry->second.seconds;
    node.slices += entry->second.slices;
  }
}

/// The host's time in each row of the budget is exact, and so is the GPU's idle time. So the looks
/// need to tell only for which share of each row the GPU was idle.
void add_gpu_idle(const std::vector<std::pair<std::size_t, const IdleLedger::Idle*>>& idle,
                  Profile& profile) {
  const std::vector<BudgetRow> rows = budget_rows_of(profile.tree);
  ByBudgetRow<double> exact = budget_of(profile.tree, profile.seconds);
  exact.of(BudgetRow::host) += exact.of(BudgetRow::blocked);  // A look does not tell them apart.
  ByBudgetRow<double> seen{};
  for (const auto& [index, time] : idle) seen.of(rows[index]) += time->seen_seconds;
  const auto scaled = [&](std::size_t index, double seconds) {
    return seconds * ratio(exact.of(rows[index]), seen.of(rows[index]));
  };
  std::vector<double> estimates(profile.tree.size());
  double unscaled = 0;
  for (const auto& [index, time] : idle) {
    estimates[index] += scaled(index, time->seconds);
    unscaled += time->seconds;
  }
  const double idle_seconds = share_out_gpu_idle_time(estimates, profile);
  for (const auto& [index, time] : idle) {
    // A look stands for milliseconds, so a single one that lands in a short gap proves nothing.
    const double after = time->seconds_after - time->heaviest_after;
    profile.tree[index].metrics.add(metric::idle_after_seconds,
                                    after * ratio(idle_seconds, unscaled));
    profile.tree[index].slices += time->slices;
  }
}

void fit_to_totals(Profile& profile) {
  const bool has_slices = profile.accounting.with_slices > 0;
  CallNode& root = profile.tree[0];
  for (CallNode& node : profile.tree) {
    node.sites.scale_to(static_cast<double>(node.timing.calls));
    if (has_slices) {
      fit_slices(node, profile.seconds);
    } else {
      node.slices = {};
    }
  }
  for (auto& [name, use] : profile.views) use.sites.scale_to(static_cast<double>(use.allocations));
  if (has_slices) root.slices.add(Sliced::seconds, profile.seconds, {0, profile.seconds});
  level_slices(profile.tree);
}

}  // namespace kp
