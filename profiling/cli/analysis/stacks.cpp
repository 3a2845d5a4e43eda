#include "cli/analysis/stacks.hpp"

namespace kp {

CallTree flame_tree(const Summary& summary) {
  CallTree tree = summary.tree;
  const std::vector<MetricValues> within = metrics_within(tree);
  for (std::size_t index = 0; index < tree.size(); ++index) {
    tree[index].timing.seconds = summary.is_device_timed()
                                     ? to_double(within[index][metric::gpu_seconds])
                                     : tree[index].work_seconds();
  }
  return tree;
}

void for_each_stack(const Summary& summary,
                    const std::function<void(const Stack&, double)>& visit) {
  const CallTree tree = flame_tree(summary);
  const auto children = children_of(tree);
  Stack stack;
  const std::function<void(std::size_t)> walk = [&](std::size_t index) {
    double own = tree[index].timing.seconds;
    for (const std::size_t child : children[index]) {
      own -= tree[child].timing.seconds;
      stack.emplace_back(tree[child].label);
      walk(child);
      stack.pop_back();
    }
    // Children on several threads can outlast their parent, and subtraction leaves crumbs.
    constexpr double half_a_nanosecond = 0.5e-9;
    own = summary.per_rank(own);
    if (own >= half_a_nanosecond) visit(index == 0 ? Stack{outside_frame} : stack, own);
  };
  walk(0);
}

}  // namespace kp
