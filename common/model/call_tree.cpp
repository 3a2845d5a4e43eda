#include "model/call_tree.hpp"

#include <algorithm>

#include "kokkos/copy_route.hpp"
#include "kokkos/kokkos_labels.hpp"
#include "kokkos/names.hpp"

namespace kp {

Timing Timing::of_call(double seconds) {
  Timing timing;
  timing.add_call(seconds);
  return timing;
}

void Timing::add_call(double duration) {
  ++calls;
  seconds += duration;
  squared_seconds += duration * duration;
  durations.include(duration, duration);
  durations.add({Durations::bucket_of(duration), 1});
}

double CallNode::work_seconds() const {
  if (kind == Kind::copy || metrics.empty()) return timing.seconds;
  return std::max(0.0, timing.seconds - launch_seconds()) + gpu_seconds();
}

void CallNode::set_work_seconds(double seconds) {
  timing.seconds = seconds;
  if (kind == Kind::copy || metrics.empty()) return;
  timing.seconds = std::max(0.0, seconds - gpu_seconds()) + launch_seconds();
}

std::vector<std::vector<std::size_t>> children_of(const CallTree& tree) {
  std::vector<std::vector<std::size_t>> children(tree.size());
  for (std::size_t index = 1; index < tree.size(); ++index) {
    children[tree[index].parent].push_back(index);
  }
  return children;
}

std::vector<MetricValues> metrics_within(const CallTree& tree) {
  std::vector<MetricValues> within(tree.size());
  for (std::size_t index = tree.size(); index-- > 0;) {
    within[index] += tree[index].metrics;
    if (index > 0) within[tree[index].parent] += within[index];
  }
  return within;
}

void level_slices(CallTree& tree) {
  constexpr std::size_t most_amounts = 50'000;  // Of about five bytes each.
  constexpr std::size_t fewest_slices = 8;
  if (tree[0].slices.empty()) return;
  int level = 0;
  for (const CallNode& node : tree) level = std::max(level, node.slices.level());
  for (;; ++level) {
    std::size_t amounts = 0;
    std::size_t slices = 0;
    for (CallNode& node : tree) {
      node.slices.coarsen(level);
      for (const Slices::Series& series : node.slices.series()) {
        amounts +=
            static_cast<std::size_t>(std::count_if(series.amounts.begin(), series.amounts.end(),
                                                   [](double amount) { return amount > 0; }));
        slices = std::max(slices, series.first + series.amounts.size());
      }
    }
    if (amounts <= most_amounts || slices < 2 * fewest_slices || level == Slices::highest_level)
      return;
  }
}

FenceOrigin fence_origin(const CallTree& tree, std::size_t fence) {
  std::size_t around = tree[fence].parent;
  while (is_kernel(tree[around].kind)) around = tree[around].parent;
  if (tree[around].kind == Kind::copy) return FenceOrigin::copy;
  const std::string_view label = FenceName::decode(tree[fence].label).label;
  const FenceOrigin origin = fence_origin(label);
  const bool is_back_ends = is_kernel(tree[tree[fence].parent].kind) && has_kokkos_prefix(label);
  return origin == FenceOrigin::application && is_back_ends ? FenceOrigin::kokkos : origin;
}

std::string frame_name(const CallNode& node) {
  if (node.kind == Kind::fence) {
    return std::string(name_or_unnamed(FenceName::decode(node.label).label));
  }
  const auto route = node.kind == Kind::copy ? CopyRoute::decode(node.label) : std::nullopt;
  if (!route) return display_name(node.label);
  std::string name = "\"";
  name.append(route->to).append("\"=\"").append(route->from).append("\" (");
  name.append(space_family(route->to_space)).append("->").append(space_family(route->from_space));
  return name + ')';
}

std::string report_name(const CallNode& node) {
  const auto route = node.kind == Kind::copy ? CopyRoute::decode(node.label) : std::nullopt;
  if (!route) return frame_name(node);
  const auto side = [](std::string_view view, std::string_view space) {
    return std::string(name_or_unnamed(view)).append(" (").append(space) + ')';
  };
  return side(route->to, route->to_space) + " <- " +
         (route->is_fill() ? "a fill" : side(route->from, route->from_space));
}

std::size_t CallTreeBuilder::child(std::size_t parent, Kind kind, std::string_view label,
                                   Waste waste) {
  const std::size_t index = index_.find_or_add(parent, label, tree_.size(), [&](std::size_t known) {
    const CallNode& node = tree_[known];
    return node.parent == parent && node.kind == kind && node.waste == waste && node.label == label;
  });
  if (index == tree_.size()) tree_.push_back({parent, kind, std::string(label), {}, waste});
  return index;
}

}  // namespace kp
