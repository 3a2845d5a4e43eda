// Hash tables for code that runs in callbacks. `std::unordered_map` allocates for each entry and
// divides for each lookup, and these do neither.
#pragma once

#include <tsl/robin_map.h>
#include <tsl/robin_set.h>

#include <cstdint>
#include <functional>

namespace kp {

/// The tables use a hash's low bits, which are all zero in an aligned address. This spreads the
/// other bits over them. One round would leave some strides crowded.
struct AddressHash {
  std::size_t operator()(const void* address) const {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    const std::uint64_t bits = reinterpret_cast<std::uintptr_t>(address) * golden_ratio;
    return (bits ^ bits >> 32U) * golden_ratio >> 32U;
  }
};

/// A table without buckets points to a static one, whose destructor would join the process's exit
/// handlers. More of those can make `exit` call `free`, which hangs in a signal handler.
template <class Table>
struct WithBuckets : Table {
  WithBuckets() : Table(16) {}
  WithBuckets(const WithBuckets&) = delete;  // Nor can it be moved from, which would empty it.
  WithBuckets& operator=(const WithBuckets&) = delete;
  ~WithBuckets() = default;
};

template <class Pointee, class Value>
using MapByAddress = WithBuckets<tsl::robin_map<const Pointee*, Value, AddressHash>>;

/// For a table of pointers to items that hold their own keys, which takes half the memory of a map.
/// `Keys` has `hash(key)`, and `of` for both an item's pointer and a key.
template <class Keys>
struct ByOwnKey {
  struct Hash {
    template <class Item>
    std::size_t operator()(const Item& item) const {
      return Keys::hash(Keys::of(item));
    }
  };
  struct Equal {
    using is_transparent = void;  // NOLINT(readability-identifier-naming): the library's name
    template <class Left, class Right>
    bool operator()(const Left& left, const Right& right) const {
      return Keys::of(left) == Keys::of(right);
    }
  };
};

template <class Item, class Keys>
using ItemIndex = WithBuckets<
    tsl::robin_set<Item*, typename ByOwnKey<Keys>::Hash, typename ByOwnKey<Keys>::Equal>>;

}  // namespace kp
