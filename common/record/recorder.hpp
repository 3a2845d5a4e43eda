#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "model/metrics.hpp"
#include "record/annotations.hpp"
#include "record/labels.hpp"
#include "record/repairs.hpp"

namespace kp {

/// Tells whether any thread has launched work between two fences. A shared count of launches would
/// make threads contend, and a count per thread would make each fence visit all threads. Here only
/// the first launch after a fence writes.
class WorkEpoch {
 public:
  void note_work() {
    if ((state_.load(std::memory_order_relaxed) & has_work) == 0) state_ |= has_work;
  }

  /// Two calls return the same number if no work was noted between them.
  std::uint64_t at_fence() {
    std::uint64_t state = state_;
    const std::uint64_t epoch = state + (state & has_work);
    if (epoch != state) state_.compare_exchange_strong(state, epoch);  // Else another fence did it.
    return epoch;
  }

 private:
  /// The lowest bit. Adding it once more clears it, and starts the next epoch.
  static constexpr std::uint64_t has_work = 1;

  std::atomic<std::uint64_t> state_{0};
};

/// The part of the record that all threads share. None of it is locked for a known call path.
struct Recorder {
  /// Whether some tool wants a detailed profile. Set before the first event.
  bool detailed = false;
  MetricTable metrics;  ///< Likewise.
  WorkEpoch work;
  Repairs repairs;
  LabelTable labels{repairs};
  Annotations annotations{labels};
  std::atomic<std::size_t> call_paths{0};
};

}  // namespace kp
