#include "model/device_trees.hpp"

#include <algorithm>
#include <map>

namespace kp {

double host_seconds(const CallNode& node) {
  if (node.kind == Kind::copy) return node.timing.seconds;
  return std::max(0.0, node.timing.seconds - node.device.seconds) + node.device.launch_seconds;
}

std::vector<double> device_seconds_within(const CallTree& tree) {
  std::vector<double> seconds(tree.size());
  for (std::size_t index = tree.size() - 1; index > 0; --index) {
    seconds[index] += tree[index].device.seconds;
    seconds[tree[index].parent] += seconds[index];
  }
  return seconds;
}

CallTree by_device_time(CallTree tree) {
  const std::vector<double> seconds = device_seconds_within(tree);
  for (std::size_t index = 0; index < tree.size(); ++index)
    tree[index].timing.seconds = seconds[index];
  return tree;
}

std::vector<KernelRow> external_rows(const CallTree& tree) {
  std::map<std::string_view, Timing> timing_by_name;
  for (const CallNode& node : tree) {
    if (node.kind == Kind::external) timing_by_name[node.label] += node.timing;
  }
  std::vector<KernelRow> rows;
  rows.reserve(timing_by_name.size());
  for (const auto& [name, timing] : timing_by_name)
    rows.push_back({Kind::external, std::string(name), timing});
  return rows;
}

}  // namespace kp
