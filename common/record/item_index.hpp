#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace kp {

/// A hash table of pointers to items that hold their own keys. It takes 16 to 32 bytes an item,
/// where an `unordered_map` with a copy of the key takes 60. `Keys` has `of(item)` and `hash(key)`.
template <class Item, class Keys>
class ItemIndex {
 public:
  /// Null if no item has that key.
  template <class Key>
  Item* find(const Key& key) const {
    return slots_[slot_for(key)];
  }

  /// No other item has its key.
  void add(Item& item) {
    if (2 * ++size_ > slots_.size()) {
      for (Item* old : std::exchange(slots_, std::vector<Item*>(2 * slots_.size()))) {
        if (old != nullptr) slots_[slot_for(Keys::of(*old))] = old;
      }
    }
    slots_[slot_for(Keys::of(item))] = &item;
  }

 private:
  /// The slot of the item with that key, or else the empty one where it belongs.
  template <class Key>
  std::size_t slot_for(const Key& key) const {
    constexpr std::uint64_t golden = 0x9e3779b97f4a7c15;  // The hash may be a mere address.
    const std::uint64_t hash = Keys::hash(key) * golden;
    const std::size_t mask = slots_.size() - 1;
    std::size_t slot = ((hash ^ hash >> 32U) * golden >> 32U) & mask;
    while (slots_[slot] != nullptr && !(Keys::of(*slots_[slot]) == key)) slot = (slot + 1) & mask;
    return slot;
  }

  std::vector<Item*> slots_ = std::vector<Item*>(16);  ///< Their number is a power of two.
  std::size_t size_ = 0;
};

}  // namespace kp
