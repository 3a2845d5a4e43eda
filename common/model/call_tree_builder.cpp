#include "model/call_tree_builder.hpp"

namespace kp {

std::size_t CallTreeBuilder::child(std::size_t parent, Kind kind, std::string_view label) {
  const std::size_t hash = std::hash<std::string_view>{}(label) + parent;
  for (auto [entry, end] = index_by_hash_.equal_range(hash); entry != end; ++entry) {
    const CallNode& node = tree_[entry->second];
    if (node.parent == parent && node.kind == kind && node.label == label) return entry->second;
  }
  tree_.push_back({parent, kind, std::string(label), {}});
  index_by_hash_.emplace(hash, tree_.size() - 1);
  return tree_.size() - 1;
}

std::vector<std::vector<std::size_t>> children_of(const CallTree& tree) {
  std::vector<std::vector<std::size_t>> children(tree.size());
  for (std::size_t index = 1; index < tree.size(); ++index) {
    children[tree[index].parent].push_back(index);
  }
  return children;
}

}  // namespace kp
