#pragma once

#include <cstdint>
#include <functional>
#include <map>

#include "view-check/memory.hpp"
#include "view-check/scan.hpp"

namespace kp::view_check {

/// The memory of one allocation. It never touches a byte that may lie outside.
///
/// When Kokkos reports an allocation, nothing shows whether it has a header, and so where it ends.
/// Only the reported range is certain. Later the header shows where the values are, but by then the
/// application may have written to them. So a View's last bytes, as many as its header has, get no
/// poison when it is new.
class Block {
 public:
  /// `bytes` is the size that Kokkos reported, and at least 8. Throws if there is no such memory.
  Block(Memory& memory, std::uintptr_t address, std::size_t bytes);

  /// Only inside the allocation's callback.
  void poison_new(PoisonTag tag);
  /// Only inside the callback for its release.
  void poison_freed(PoisonTag tag);

  void wait() const { memory_->wait(address_); }

  /// Finds where the values are, and returns whether it did. Unless `has_any_header_by_now`, a
  /// block without a header may be a View that another thread is still making.
  bool locate_values(bool has_any_header_by_now);
  bool is_located() const { return is_located_; }

  /// The rest needs a block that is located.
  std::size_t value_bytes() const { return words_ * sizeof(std::uint64_t); }
  /// The poison of a freed View that was found in the part without poison, or 0.
  PoisonTag inherited_poison() const { return inherited_poison_; }
  /// Visits all values, in order. Suspects that the memory held when it was new read as 0.
  void read_values(const std::function<void(const Words&)>& visit);

 private:
  void read_from(std::size_t position, const std::function<void(const Words&)>& visit) const;
  void note_leftovers(std::size_t position);

  Memory* memory_;
  std::uintptr_t address_;
  std::size_t reported_bytes_;
  bool is_poisoned_ = false;
  bool is_located_ = false;
  std::uintptr_t values_ = 0;
  std::size_t words_ = 0;
  PoisonTag inherited_poison_ = 0;

  /// Equal words that an earlier user of the memory left there.
  struct Leftover {
    std::size_t end = 0;
    std::uint64_t word = 0;
  };
  std::map<std::size_t, Leftover> leftovers_;  ///< By their first position.
};

}  // namespace kp::view_check
