#include "space-time-stack/stack_report.hpp"

#include <algorithm>
#include <tuple>

#include "model/arithmetic.hpp"

namespace kp {
namespace {

class RowFinder {
 public:
  RowFinder(const TimeTrees& trees, const TimeTree& tree, double threshold, std::size_t levels)
      : tree_(tree),
        ranks_(static_cast<double>(trees.process_kb.ranks)),
        run_seconds_(trees.top_down[0].times.seconds / ranks_),
        threshold_(threshold),
        levels_(levels),
        children_(tree.size()) {
    for (std::size_t index = tree.size() - 1; index > 0; --index) {
      const TimeNode& node = tree[index];
      if (node.times.calls > 0 || node.name.empty() || !children_[index].empty())
        children_[node.parent].push_back(index);
    }
  }

  std::vector<TimeTreeRow> rows() && {
    add_children(0, 0);
    return std::move(rows_);
  }

 private:
  void add_children(std::size_t parent, std::size_t depth) {
    if (depth >= levels_) return;
    std::vector<std::size_t>& siblings = children_[parent];
    std::sort(siblings.begin(), siblings.end(), [&](std::size_t a, std::size_t b) {
      return std::tie(tree_[b].times.seconds, tree_[a].name, tree_[a].kind) <
             std::tie(tree_[a].times.seconds, tree_[b].name, tree_[b].kind);
    });
    for (const std::size_t index : siblings) {
      const TimeNode& node = tree_[index];
      if (percent(node.times.slowest_seconds, run_seconds_) < threshold_) continue;
      if (node.name.empty()) continue;  // The run takes a place, but has no row.
      add_row(node, depth, index == siblings.back());
      add_children(index, depth + 1);
    }
  }

  void add_row(const TimeNode& node, std::size_t depth, bool is_last) {
    const TreeTimes& times = node.times;
    TimeTreeRow row{depth, is_last, node.kind, node.name, times.calls, times.seconds / ranks_};
    row.percent_of_run = percent(row.seconds, run_seconds_);
    row.percent_in_kokkos = percent(times.kokkos_seconds, times.seconds);
    row.percent_imbalance =
        percent(std::max(0.0, times.slowest_seconds - row.seconds), row.seconds);
    row.percent_outside_children = percent(times.seconds_outside_children, times.seconds);
    row.kernels_per_second = ratio(static_cast<double>(times.launches), times.seconds);
    rows_.push_back(std::move(row));
  }

  const TimeTree& tree_;
  double ranks_;
  double run_seconds_;
  double threshold_;
  std::size_t levels_;
  std::vector<std::vector<std::size_t>> children_;
  std::vector<TimeTreeRow> rows_;
};

}  // namespace

std::vector<TimeTreeRow> top_down_view(const TimeTrees& trees, double threshold) {
  return RowFinder(trees, trees.top_down, threshold, TimeTrees::all_levels).rows();
}

std::vector<TimeTreeRow> bottom_up_view(const TimeTrees& trees, double threshold) {
  return RowFinder(trees, trees.bottom_up, threshold, trees.bottom_up_levels).rows();
}

}  // namespace kp
