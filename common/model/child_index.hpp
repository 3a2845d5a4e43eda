#pragma once

#include <string_view>
#include <unordered_map>

namespace kp {

/// Finds the nodes of a tree that is being built, and keeps no second copy of their names.
class ChildIndex {
 public:
  /// The child of that name for which `is_wanted(index)` holds, or else `next`, which the caller
  /// must then add. `is_wanted` checks the parent and the name too.
  template <class IsWanted>
  std::size_t find_or_add(std::size_t parent, std::string_view name, std::size_t next,
                          IsWanted is_wanted) {
    const std::size_t hash = std::hash<std::string_view>{}(name) + parent;
    for (auto [entry, end] = index_by_hash_.equal_range(hash); entry != end; ++entry) {
      if (is_wanted(entry->second)) return entry->second;
    }
    index_by_hash_.emplace(hash, next);
    return next;
  }

 private:
  std::unordered_multimap<std::size_t, std::size_t> index_by_hash_;
};

}  // namespace kp
