#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace kp {

/// A hash table of items that have a non-null `pointer` as their key. Unlike `unordered_map`, it
/// allocates only when it holds more than ever before, and divides never.
template <class Item>
class AddressMap {
 public:
  /// Returns the item with that key, and whether it is new. The caller then fills in the rest.
  std::pair<Item&, bool> try_emplace(const void* pointer) {
    if (unused_ == none) grow();
    Index& link = link_to(pointer);
    if (link != none) return {entries_[link].item, false};
    Entry& entry = entries_[link = unused_];
    unused_ = std::exchange(entry.next, none);
    entry.item.pointer = pointer;
    return {entry.item, true};
  }

  /// Passes `use` the item with that key and then removes it. Returns whether there was one.
  template <class Use>
  bool take(const void* pointer, Use use) {
    Index& link = link_to(pointer);
    if (link == none) return false;
    Entry& entry = entries_[link];
    use(entry.item);
    entry.item.pointer = nullptr;
    unused_ = std::exchange(link, std::exchange(entry.next, unused_));
    return true;
  }

  template <class Use>
  void for_each(Use use) const {
    for (const Entry& entry : entries_) {
      if (entry.item.pointer != nullptr) use(entry.item);
    }
  }

 private:
  using Index = std::uint32_t;
  static constexpr Index none = UINT32_MAX;
  /// So many that a chain seldom holds a second entry, which would cost a mispredicted branch.
  static constexpr std::size_t chains_per_entry = 4;

  struct Entry {
    Item item;
    Index next = none;  ///< In its chain, or among the unused.
  };

  /// The link that leads to the key's entry, or else the `none` at the end of its chain.
  Index& link_to(const void* pointer) {
    constexpr std::uint64_t golden = 0x9e3779b97f4a7c15;
    std::uint64_t hash = reinterpret_cast<std::uintptr_t>(pointer) * golden;
    hash = (hash ^ hash >> 32U) * golden >> 32U;  // One round would crowd for some strides.
    Index* link = &chains_[hash & (chains_.size() - 1)];
    while (*link != none && entries_[*link].item.pointer != pointer) link = &entries_[*link].next;
    return *link;
  }

  [[gnu::noinline]] void grow() {
    if (entries_.size() * chains_per_entry == chains_.size()) {
      chains_ = std::vector<Index>(2 * chains_.size(), none);
      for (Index index = 0; index < entries_.size(); ++index) {
        entries_[index].next = none;
        link_to(entries_[index].item.pointer) = index;
      }
    }
    entries_.emplace_back();
    unused_ = static_cast<Index>(entries_.size() - 1);
  }

  std::vector<Index> chains_ = std::vector<Index>(16 * chains_per_entry, none);
  std::vector<Entry> entries_;
  Index unused_ = none;
};

}  // namespace kp
