#include "model/time_trees.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "model/call_tree_builder.hpp"
#include "model/names.hpp"
#include "model/ratio.hpp"

namespace kp {
namespace {

/// A row that may turn out to be hidden, and what is needed to find the rows below it.
template <class Below>
struct Sibling {
  TimeTreeRow row;
  Below below;
};

/// Sorts siblings, appends those that are visible, and lets `descend` append what is below each.
template <class Below, class Descend>
void add_visible(std::vector<Sibling<Below>>& siblings, double threshold,
                 std::vector<TimeTreeRow>& rows, Descend descend) {
  std::sort(siblings.begin(), siblings.end(), [](const auto& a, const auto& b) {
    return std::tie(b.row.seconds, a.row.name, a.row.kind) <
           std::tie(a.row.seconds, b.row.name, b.row.kind);
  });
  for (auto& sibling : siblings) {
    if (sibling.row.percent_of_run < threshold) break;
    if (sibling.row.name.empty()) continue;  // The root takes a place, but has no row.
    sibling.row.last_sibling = &sibling == &siblings.back();
    rows.push_back(std::move(sibling.row));
    descend(sibling.below);
  }
}

}  // namespace

TimeTrees::TimeTrees(const Profile& profile) : node_of_profile_node_(profile.tree.size()) {
  CallTreeBuilder builder;
  builder[0].timing.seconds = profile.seconds;
  for (std::size_t index = 1; index < profile.tree.size(); ++index) {
    const CallNode& node = profile.tree[index];
    std::size_t shown = node_of_profile_node_[node.parent];
    if (node.kind != Kind::fence) {
      shown = builder.child(shown, node.kind, frame_name(node));
      builder[shown].timing += node.timing;
    }
    node_of_profile_node_[index] = shown;
  }
  tree_ = builder.take();
  children_ = children_of(tree_);

  sums_.resize(tree_.size());
  for (std::size_t index = tree_.size() - 1; index > 0; --index) {
    const CallNode& node = tree_[index];
    Sums& own = sums_[index];
    if (node.kind == Kind::region) {
      own.kokkos_seconds = std::min(own.kokkos_seconds, node.timing.seconds);
    } else {
      own.kokkos_seconds = node.timing.seconds;
      own.launches += node.timing.calls;
    }
    Sums& parent = sums_[node.parent];
    parent.children_seconds += node.timing.seconds;
    parent.kokkos_seconds += own.kokkos_seconds;
    parent.launches += own.launches;
  }
}

std::vector<TimeTreeRow> TimeTrees::top_down(double threshold) const {
  std::vector<TimeTreeRow> rows;
  add_callees(0, 0, threshold, rows);
  return rows;
}

void TimeTrees::add_callees(std::size_t caller, std::size_t depth, double threshold,
                            std::vector<TimeTreeRow>& rows) const {
  std::vector<Sibling<std::size_t>> siblings;
  for (const std::size_t index : children_[caller]) {
    const CallNode& node = tree_[index];
    if (node.timing.calls == 0 && children_[index].empty()) continue;
    const double seconds = node.timing.seconds;
    const Sums& sums = sums_[index];
    TimeTreeRow row{depth, false, node.kind, node.label, node.timing.calls, seconds};
    row.percent_of_run = percent(seconds, tree_[0].timing.seconds);
    row.percent_in_kokkos = percent(sums.kokkos_seconds, seconds);
    row.percent_outside_children = percent(std::max(0.0, seconds - sums.children_seconds), seconds);
    row.kernels_per_second = ratio(static_cast<double>(sums.launches), seconds);
    siblings.push_back({std::move(row), index});
  }
  add_visible(siblings, threshold, rows,
              [&](std::size_t index) { add_callees(index, depth + 1, threshold, rows); });
}

std::vector<TimeTreeRow> TimeTrees::bottom_up(double threshold) const {
  std::vector<Share> shares;
  for (std::size_t index = 0; index < tree_.size(); ++index) {
    if (index == 0 || tree_[index].timing.calls > 0) shares.push_back({index, index});
  }
  std::vector<TimeTreeRow> rows;
  add_callers(shares, 0, threshold, rows);
  return rows;
}

// The whole inverted tree can be as large as nodes times depth, so only visible rows are expanded.
void TimeTrees::add_callers(const std::vector<Share>& shares, std::size_t depth, double threshold,
                            std::vector<TimeTreeRow>& rows) const {
  std::vector<Sibling<std::vector<Share>>> siblings;
  std::map<std::pair<std::string_view, Kind>, std::size_t> sibling_by_name;
  for (const Share& share : shares) {
    const CallNode& caller = tree_[share.caller];
    const CallNode& callee = tree_[share.callee];
    const auto [entry, is_new] =
        sibling_by_name.try_emplace({caller.label, caller.kind}, siblings.size());
    if (is_new) siblings.push_back({{depth, false, caller.kind, caller.label}, {}});
    auto& [row, above] = siblings[entry->second];
    row.calls += callee.timing.calls;
    row.seconds += std::max(0.0, callee.timing.seconds - sums_[share.callee].children_seconds);
    row.percent_of_run = percent(row.seconds, tree_[0].timing.seconds);
    // All shares of a row are of one kind of callee, so it is in Kokkos wholly or not at all.
    row.percent_in_kokkos = callee.kind == Kind::region ? 0 : 100;
    if (share.caller != 0) above.push_back({share.callee, caller.parent});
  }
  add_visible(siblings, threshold, rows, [&](const std::vector<Share>& above) {
    add_callers(above, depth + 1, threshold, rows);
  });
}

std::string TimeTrees::path_of(const Allocation& allocation) const {
  std::string path(name_or_unnamed(allocation.label));
  for (std::size_t index = node_of_profile_node_[allocation.made_in]; index != 0;
       index = tree_[index].parent) {
    path.insert(0, tree_[index].label + '/');
  }
  return path;
}

}  // namespace kp
