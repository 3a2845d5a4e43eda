// Part of kp/tuned.hpp. This is C++14, for Kokkos 3.4.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>

#include "kp/detail/tile_request.hpp"

namespace kp {
namespace detail {

/// The tiles on which one functor's searches have settled, which save short kernels the call to the
/// tuner. For any thread. It frees nothing, since kernels can be launched from exit handlers.
class SettledTiles {
 public:
  /// Null if the tuner has to be asked.
  template <class Policy>
  const TileRequest::Indices* find(const std::string& label, const Policy& policy) {
    const Entry* entry = last_found_.load(std::memory_order_acquire);
    if (entry != nullptr && entry->is_for(label, policy)) return &entry->tile;
    for (entry = newest_.load(); entry != nullptr; entry = entry->older) {
      if (!entry->is_for(label, policy)) continue;
      last_found_.store(entry, std::memory_order_release);
      return &entry->tile;
    }
    return nullptr;
  }

  void add(const TileRequest& request) {
    if (count_.load() >= most_entries) return;
    ++count_;
    auto* const entry = new Entry{request.label, request.concurrency, request.lower,
                                  request.upper, request.tile,        newest_.load()};
    while (!newest_.compare_exchange_weak(entry->older, entry)) {
    }
  }

 private:
  /// Walking a longer list would cost as much as asking the tuner.
  static constexpr int most_entries = 32;

  struct Entry {
    template <class Policy>
    bool is_for(const std::string& name, const Policy& policy) const {
      for (std::size_t axis = 0; axis < Policy::rank; ++axis) {
        if (upper[axis] != policy.m_upper[axis] || lower[axis] != policy.m_lower[axis])
          return false;
      }
      return label == name && concurrency == policy.space().concurrency();
    }

    std::string label;
    std::int64_t concurrency;
    TileRequest::Indices lower;
    TileRequest::Indices upper;
    TileRequest::Indices tile;
    const Entry* older;
  };

  std::atomic<const Entry*> newest_{nullptr};
  std::atomic<const Entry*> last_found_{nullptr};
  std::atomic<int> count_{0};
};

}  // namespace detail
}  // namespace kp
