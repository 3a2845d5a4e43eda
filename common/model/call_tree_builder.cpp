#include "model/call_tree_builder.hpp"

namespace kp {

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
