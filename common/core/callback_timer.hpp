#pragma once

#include <algorithm>
#include <atomic>

#include "model/profile.hpp"
#include "record/clock.hpp"

namespace kp {

/// In a loop of tiny copies or fences, most of the recorded time is kp's own, and advice must not
/// promise to save that. So a few of the callbacks for fences are timed. Any thread may use it.
class CallbackTimer {
 public:
  /// Odd, so that begins and ends take turns.
  static constexpr std::int32_t period = 61;

  void add(Ticks ticks) {
    // One that held a checkpoint, or lost its core, would outweigh thousands.
    Ticks shortest = shortest_;
    if (ticks > 0 && ticks < shortest) shortest_ = shortest = ticks;
    ticks_ += std::min(ticks, 4 * shortest);
    ++timed_;
  }

  /// Without its count of fences. Empty until the first calls, which are slow, hardly count.
  CallbackCost cost(double seconds_per_tick) const {
    constexpr std::uint64_t fewest_timed = 16;
    if (timed_ < fewest_timed) return {};
    return {0, timed_ * period, static_cast<double>(ticks_) * period * seconds_per_tick};
  }

 private:
  std::atomic<Ticks> shortest_{UINT32_MAX};
  std::atomic<Ticks> ticks_{0};
  std::atomic<std::uint64_t> timed_{0};
};

}  // namespace kp
