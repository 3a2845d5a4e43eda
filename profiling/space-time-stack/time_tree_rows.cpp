#include "space-time-stack/stack_report.hpp"

#include <algorithm>
#include <functional>
#include <tuple>

#include "model/arithmetic.hpp"

namespace kp {
namespace {

TimeTreeRow row_of(const TimeNode& node, double ranks, double run_seconds) {
  const TreeTimes& times = node.times;
  TimeTreeRow row{0, false, node.kind, node.name, times.calls, times.seconds / ranks};
  row.percent_of_run = percent(row.seconds, run_seconds);
  row.percent_in_kokkos = percent(times.kokkos_seconds, times.seconds);
  row.percent_imbalance = percent(std::max(0.0, times.slowest_seconds - row.seconds), row.seconds);
  row.percent_outside_children = percent(times.seconds_outside_children, times.seconds);
  row.kernels_per_second = ratio(static_cast<double>(times.launches), times.seconds);
  return row;
}

std::vector<TimeTreeRow> visible_rows(const TimeTrees& trees, const TimeTree& tree,
                                      double threshold, std::size_t levels) {
  const auto ranks = static_cast<double>(trees.process_kb.ranks);
  const double run_seconds = trees.top_down[0].times.seconds / ranks;
  std::vector<std::vector<std::size_t>> children(tree.size());
  for (std::size_t index = tree.size() - 1; index > 0; --index) {
    const TimeNode& node = tree[index];
    if (node.times.calls > 0 || node.name.empty() || !children[index].empty())
      children[node.parent].push_back(index);
  }
  std::vector<TimeTreeRow> rows;
  const std::function<void(std::size_t, std::size_t)> walk = [&](std::size_t parent,
                                                                 std::size_t depth) {
    if (depth >= levels) return;
    std::vector<std::size_t>& siblings = children[parent];
    std::sort(siblings.begin(), siblings.end(), [&](std::size_t a, std::size_t b) {
      return std::tie(tree[b].times.seconds, tree[a].name, tree[a].kind) <
             std::tie(tree[a].times.seconds, tree[b].name, tree[b].kind);
    });
    for (const std::size_t index : siblings) {
      const TimeNode& node = tree[index];
      if (percent(node.times.slowest_seconds, run_seconds) < threshold) continue;
      if (node.name.empty()) continue;  // The run counts as a sibling, but has no row.
      rows.push_back(row_of(node, ranks, run_seconds));
      rows.back().depth = depth;
      rows.back().last_sibling = index == siblings.back();
      walk(index, depth + 1);
    }
  };
  walk(0, 0);
  return rows;
}

}  // namespace

std::vector<TimeTreeRow> top_down_view(const TimeTrees& trees, double threshold) {
  return visible_rows(trees, trees.top_down, threshold, TimeTrees::all_levels);
}

std::vector<TimeTreeRow> bottom_up_view(const TimeTrees& trees, double threshold) {
  return visible_rows(trees, trees.bottom_up, threshold, trees.bottom_up_levels);
}

}  // namespace kp
