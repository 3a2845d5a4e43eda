#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "model/call_tree.hpp"

namespace kp {

/// Builds a `CallTree` in which each (parent, kind, label, waste) stands once.
class CallTreeBuilder {
 public:
  /// The index of that child, which is added if it is new.
  std::size_t child(std::size_t parent, Kind kind, std::string_view label,
                    Waste waste = Waste::none);

  CallNode& operator[](std::size_t index) { return tree_[index]; }
  CallTree take() { return std::move(tree_); }

 private:
  CallTree tree_{CallNode{}};
  std::unordered_multimap<std::size_t, std::size_t> index_by_hash_;
};

}  // namespace kp
