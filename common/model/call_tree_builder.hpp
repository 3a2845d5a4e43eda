#pragma once

#include <string>
#include <string_view>

#include "model/call_tree.hpp"
#include "model/child_index.hpp"

namespace kp {

/// Builds a `CallTree` in which each (parent, kind, label, waste) stands once.
class CallTreeBuilder {
 public:
  /// The index of that child, which is added if it is new.
  std::size_t child(std::size_t parent, Kind kind, std::string_view label,
                    Waste waste = Waste::none);

  /// A tree that grows is there twice for a moment.
  void reserve(std::size_t nodes) { tree_.reserve(nodes); }

  CallNode& operator[](std::size_t index) { return tree_[index]; }
  CallTree take() { return std::move(tree_); }

 private:
  CallTree tree_{CallNode{}};
  ChildIndex index_;
};

}  // namespace kp
