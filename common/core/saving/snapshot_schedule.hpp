#pragma once

#include <algorithm>

namespace kp {

/// When to take snapshots. The interval doubles, to spare a file system that all ranks share.
class SnapshotSchedule {
 public:
  /// There are none if `first_seconds` is 0.
  explicit SnapshotSchedule(double first_seconds)
      : interval_(first_seconds), next_(first_seconds) {}

  /// Whether one is due, `seconds` into the run. It then counts as taken.
  bool take_if_due(double seconds) {
    if (interval_ <= 0 || seconds < next_) return false;
    interval_ = std::max(interval_, std::min(2 * interval_, longest_interval));
    next_ = seconds + interval_;
    return true;
  }

 private:
  static constexpr double longest_interval = 1800;

  double interval_;
  double next_;
};

}  // namespace kp
