#pragma once

#include <atomic>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "base/likely.hpp"
#include "base/single_writer_atomic.hpp"

namespace kp {

/// What must be known of a label as its event comes, where there is no time to intern it. A label
/// is known only by its length, its middle and its end, so two can share a slot. So do more and
/// more of those past the first several hundred.
class LabelSlots {
 public:
  /// Whether any of the label's traced calls has had one. See `Node::has_own_place`.
  enum class OwnPlace : std::uint8_t { unknown, none, some };

  struct alignas(16) Slot {
    std::uint32_t tag = 0;  ///< 0 while it is free.
    std::int32_t calls_until_backtrace = 0;
    // Whichever thread books the events sets the rest.
    /// How many events can be booked while a fence with this label waits: a running average.
    SingleWriterAtomic<std::uint32_t> events_in_wait;
    std::atomic<OwnPlace> own_place{OwnPlace::unknown};  ///< The owner may make it unknown again.
  };

  /// Until this, it takes no memory and must not be asked.
  void reserve() { slots_ = std::vector<Slot>((std::size_t{1} << index_bits) + most_probes); }

  static std::uint64_t key_of(std::string_view label) {
    std::uint64_t middle = 0;
    std::uint64_t end = 0;
    if (KP_LIKELY(label.size() >= sizeof end)) {
      const std::size_t last = label.size() - sizeof end;
      std::memcpy(&middle, label.data() + last / 2, sizeof middle);
      std::memcpy(&end, label.data() + last, sizeof end);
    } else {
      for (const char byte : label) end = end << 8U | static_cast<unsigned char>(byte);
    }
    // A product's high bits depend on all lower ones, so a label's last bytes are moved down.
    return (end << 32U | end >> 32U) + 3 * middle + label.size();
  }

  Slot& find(std::uint64_t key) {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    const auto hash = static_cast<std::uint32_t>(key * golden_ratio >> 32U) | 1U;
    Slot& slot = slots_[hash >> (32 - index_bits)];
    return KP_LIKELY(slot.tag == hash) ? slot : probe_from(&slot, hash);
  }

 private:
  static constexpr unsigned index_bits = 10;
  static constexpr std::size_t most_probes = 8;

  static Slot& probe_from(Slot* slot, std::uint32_t tag) {
    const Slot* const last = slot + most_probes;
    while (slot != last && slot->tag != 0 && slot->tag != tag) ++slot;
    if (slot->tag == 0) slot->tag = tag;
    return *slot;
  }

  std::vector<Slot> slots_;
};

}  // namespace kp
