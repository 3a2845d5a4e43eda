#include "space-time-stack/time_trees.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "kokkos/names.hpp"
#include "model/arithmetic.hpp"
#include "model/call_tree.hpp"

namespace kp {
namespace {

/// Builds a `TimeTree` in which each (parent, kind, name) stands once.
class TimeTreeBuilder {
 public:
  /// While a vector grows, its old and its new buffer both take memory.
  explicit TimeTreeBuilder(std::size_t expected_nodes = 0) { tree_.reserve(expected_nodes); }

  std::size_t child(std::size_t parent, Kind kind, std::string_view name) {
    const std::size_t index = places_.find_or_add(parent, name, tree_.size(), [&](auto known) {
      return tree_[known].parent == parent && tree_[known].kind == kind &&
             tree_[known].name == name;
    });
    if (index == tree_.size()) tree_.push_back({parent, kind, std::string(name), {}});
    return index;
  }

  TreeTimes& times(std::size_t index) { return tree_[index].times; }
  TimeTree take() { return std::move(tree_); }

 private:
  NameIndex places_;
  TimeTree tree_{TimeNode{}};
};

TimeTree sum_of(const TimeTree& first, const TimeTree& second) {
  TimeTreeBuilder sum;
  for (const TimeTree* tree : {&first, &second}) {
    std::vector<std::size_t> places(tree->size());
    for (std::size_t index = 0; index < tree->size(); ++index) {
      const TimeNode& node = (*tree)[index];
      if (index > 0) places[index] = sum.child(places[node.parent], node.kind, node.name);
      sum.times(places[index]) += node.times;
    }
  }
  return sum.take();
}

/// Fills `places` with the tree's node for each of the profile's.
TimeTree top_down_tree(const Profile& profile, std::vector<std::size_t>& places) {
  TimeTreeBuilder builder(profile.tree.size());
  builder.times(0).seconds = profile.seconds;
  places.assign(profile.tree.size(), 0);
  for (std::size_t index = 1; index < profile.tree.size(); ++index) {
    const CallNode& node = profile.tree[index];
    places[index] = places[node.parent];
    if (node.kind == Kind::fence || is_host_leaf(node.kind)) continue;
    places[index] = builder.child(places[node.parent], node.kind, frame_name(node));
    builder.times(places[index]).calls += node.timing.calls;
    builder.times(places[index]).seconds += node.timing.seconds;
  }

  TimeTree tree = builder.take();
  std::vector<double> children_seconds(tree.size());
  for (std::size_t index = tree.size(); index-- > 0;) {
    TreeTimes& own = tree[index].times;
    own.slowest_seconds = own.seconds;
    own.seconds_outside_children = std::max(0.0, own.seconds - children_seconds[index]);
    if (tree[index].kind == Kind::region) {
      own.kokkos_seconds = std::min(own.kokkos_seconds, own.seconds);
    } else {
      own.kokkos_seconds = own.seconds;
      own.launches += own.calls;
    }
    if (index == 0) break;
    const std::size_t parent = tree[index].parent;
    children_seconds[parent] += own.seconds;
    tree[parent].times.kokkos_seconds += own.kokkos_seconds;
    tree[parent].times.launches += own.launches;
  }
  return tree;
}

/// The own time of `callee` on its way up. It has come as far as `caller`, below the node `place`.
struct Share {
  std::size_t callee;
  std::size_t caller;
  std::size_t place;
};

/// One for each node that has calls. With a step number in the labels, nearly all are under the
/// threshold, and would only take memory. So of those that surely are, just one is kept: the layout
/// shows whether a row has a further sibling.
std::vector<Share> first_shares(const TimeTree& tree, double threshold) {
  std::vector<double> seconds_by_hash(2 * tree.size());
  const auto seconds_like = [&](const TimeNode& node) -> double& {
    return seconds_by_hash[std::hash<std::string>{}(node.name) % seconds_by_hash.size()];
  };
  for (const TimeNode& node : tree) seconds_like(node) += node.times.seconds_outside_children;
  std::vector<Share> shares{{0, 0, 0}};
  bool has_hidden = false;
  for (std::size_t index = 1; index < tree.size(); ++index) {
    if (tree[index].times.calls == 0) continue;
    const bool is_hidden = percent(seconds_like(tree[index]), tree[0].times.seconds) < threshold;
    if (!is_hidden || !std::exchange(has_hidden, true)) shares.push_back({index, index, 0});
  }
  return shares;
}

/// Inverts `trees.top_down` level by level. Stops at rows under `threshold`, and before a level
/// that would take it past `most_steps`.
///
/// Each span has a row for each of its callers, so a missing pop makes the tree quadratic in the
/// depth, and its indented text cubic. Hence the deep levels get a fixed number of steps in all.
void add_bottom_up_tree(TimeTrees& trees, double threshold, std::size_t most_steps) {
  constexpr std::size_t shallow_levels = 32;
  constexpr std::size_t most_deep_steps = 10'000;
  const TimeTree& tree = trees.top_down;
  std::vector<Share> shares = first_shares(tree, threshold);
  TimeTreeBuilder builder(2 * tree.size());
  for (std::size_t level = 0, steps = 0; !shares.empty(); ++level) {
    if (level == shallow_levels) most_steps = std::min(most_steps, steps + most_deep_steps);
    steps += shares.size();
    if (level > 0 && steps > most_steps) {
      trees.bottom_up_levels = level;
      break;
    }
    for (Share& share : shares) {
      const TimeNode& callee = tree[share.callee];
      share.place = builder.child(share.place, tree[share.caller].kind, tree[share.caller].name);
      TreeTimes& times = builder.times(share.place);
      times.calls += callee.times.calls;
      times.slowest_seconds = times.seconds += callee.times.seconds_outside_children;
      // All shares of a row are of one kind of callee, so it is in Kokkos wholly or not at all.
      if (callee.kind != Kind::region) times.kokkos_seconds = times.seconds;
    }
    const auto has_arrived = [&](const Share& share) {
      return share.caller == 0 ||
             percent(builder.times(share.place).seconds, tree[0].times.seconds) < threshold;
    };
    shares.erase(std::remove_if(shares.begin(), shares.end(), has_arrived), shares.end());
    for (Share& share : shares) share.caller = tree[share.caller].parent;
  }
  trees.bottom_up = builder.take();
}

std::string path_to(const TimeTree& tree, std::size_t index, std::string_view label) {
  std::vector<std::size_t> callers;
  for (; index != 0; index = tree[index].parent) callers.push_back(index);
  std::string path;
  for (auto caller = callers.rbegin(); caller != callers.rend(); ++caller)
    path.append(tree[*caller].name) += '/';
  return path.append(name_or_unnamed(label));
}

TimeTrees trees_of(const Profile& profile, double threshold, std::size_t most_steps) {
  constexpr double least_percent_shown = 0.1;
  TimeTrees trees;
  std::vector<std::size_t> places;
  trees.process_kb = Spread::of(static_cast<double>(profile.process_peak_kb), 0);
  trees.top_down = top_down_tree(profile, places);
  for (const MemoryFamily& family : profile.memory_families) {
    FamilyPeak& peak = trees.memory[family.name];
    peak.rank = family.peak_bytes > 0 ? profile.run.rank : 0;  // All ranks tie at nothing.
    peak.bytes = family.peak_bytes;
    for (const Allocation& allocation : family.at_peak) {
      const double share =
          percent(static_cast<double>(allocation.bytes), static_cast<double>(peak.bytes));
      if (share < least_percent_shown) break;
      peak.allocations.emplace_back(
          path_to(trees.top_down, places[allocation.made_in], allocation.label), allocation.bytes);
    }
  }
  add_bottom_up_tree(trees, threshold, most_steps);
  return trees;
}

}  // namespace

TreeTimes& TreeTimes::operator+=(const TreeTimes& other) {
  calls = std::max(calls, other.calls);
  slowest_seconds = std::max(slowest_seconds, other.slowest_seconds);
  seconds += other.seconds;
  kokkos_seconds += other.kokkos_seconds;
  seconds_outside_children += other.seconds_outside_children;
  launches += other.launches;
  return *this;
}

TimeTrees TimeTrees::of_process(const Profile& profile, double threshold) {
  return trees_of(profile, threshold, SIZE_MAX);
}

// No row can be left out here, since it may be heavy on another rank.
TimeTrees TimeTrees::of_rank(const Profile& profile) {
  constexpr std::size_t most_steps = 250'000;
  TimeTrees trees = trees_of(profile, 0, most_steps);
  trees.is_of_ranks = true;
  return trees;
}

TimeTrees& TimeTrees::operator+=(const TimeTrees& other) {
  process_kb += other.process_kb;
  top_down = sum_of(top_down, other.top_down);
  bottom_up = sum_of(bottom_up, other.bottom_up);
  bottom_up_levels = std::min(bottom_up_levels, other.bottom_up_levels);
  for (const auto& [name, peak] : other.memory) {
    FamilyPeak& highest = memory[name];
    if (std::tie(peak.bytes, highest.rank) > std::tie(highest.bytes, peak.rank)) highest = peak;
  }
  return *this;
}

}  // namespace kp
