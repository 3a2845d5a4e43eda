#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace kp {

/// Finds the item whose code holds an address. Of items that begin at one address, as aliases and
/// the copies of an inline function do, only the one that was added last is found.
template <class Item>
class AddressRanges {
 public:
  void add(std::uint64_t begin, std::uint64_t end, Item item) {
    ranges_.push_back({begin, end, item});
    is_sorted_ = false;
  }

  /// Null if there is none.
  Item* find(std::uint64_t address) {
    const auto by_begin = [](const Range& a, const Range& b) { return a.begin < b.begin; };
    if (!is_sorted_) std::stable_sort(ranges_.begin(), ranges_.end(), by_begin);
    is_sorted_ = true;
    auto range = std::partition_point(ranges_.begin(), ranges_.end(),
                                      [&](const Range& other) { return other.begin <= address; });
    if (range == ranges_.begin()) return nullptr;
    --range;
    return address < range->end ? &range->item : nullptr;
  }

 private:
  struct Range {
    std::uint64_t begin;
    std::uint64_t end;
    Item item;
  };

  std::vector<Range> ranges_;
  bool is_sorted_ = true;
};

}  // namespace kp
