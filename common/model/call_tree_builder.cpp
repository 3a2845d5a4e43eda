#include "model/call_tree_builder.hpp"

namespace kp {

std::size_t CallTreeBuilder::child(std::size_t parent, Kind kind, std::string_view label,
                                   Waste waste) {
  const std::size_t hash = std::hash<std::string_view>{}(label) + parent;
  for (auto [entry, end] = index_by_hash_.equal_range(hash); entry != end; ++entry) {
    const CallNode& node = tree_[entry->second];
    if (node.parent == parent && node.kind == kind && node.waste == waste && node.label == label)
      return entry->second;
  }
  tree_.push_back({parent, kind, std::string(label), {}, waste});
  index_by_hash_.emplace(hash, tree_.size() - 1);
  return tree_.size() - 1;
}

}  // namespace kp
