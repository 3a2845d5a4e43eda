#pragma once

#include <array>
#include <atomic>
#include <cmath>

#include "base/single_writer_atomic.hpp"
#include "model/profile.hpp"
#include "record/clock.hpp"

namespace kp {

/// In a loop of tiny copies or fences, most of the recorded time is kp's own, and advice must not
/// promise to save that. So a few of the callbacks for fences are timed. Any thread may use it.
class CallbackTimer {
 public:
  /// Odd, so that begins and ends take turns.
  static constexpr std::int32_t period = 61;

  /// One that held a checkpoint, or lost its core, would outweigh thousands. So each counts as the
  /// median so far of the begins, or of the ends.
  void add(Ticks ticks, bool is_end) {
    std::atomic<double>& median = medians_[is_end ? 1 : 0];
    const double estimate = median;
    median = static_cast<double>(ticks) > estimate ? estimate * 1.1 : estimate / 1.1;
    ticks_ += static_cast<Ticks>(std::llround(estimate));
    ++timed_;
  }

  /// One whose callbacks are not counted down, and are taken to cost what the others do. One thread
  /// at a time calls this.
  void count_untimed_fence() { untimed_ += 2; }

  /// Without its count of fences. Empty until the medians have settled.
  CallbackCost cost(double seconds_per_tick) const {
    constexpr std::uint64_t fewest_timed = 200;
    if (timed_ < fewest_timed) return {};
    const std::uint64_t callbacks = timed_ * period + untimed_;
    const double mean_ticks = static_cast<double>(ticks_) / static_cast<double>(timed_);
    return {0, callbacks, static_cast<double>(callbacks) * mean_ticks * seconds_per_tick};
  }

 private:
  std::array<std::atomic<double>, 2> medians_{{{100}, {100}}};
  std::atomic<Ticks> ticks_{0};
  std::atomic<std::uint64_t> timed_{0};
  SingleWriterAtomic<std::uint64_t> untimed_;
};

}  // namespace kp
