#pragma once

#include <algorithm>
#include <cmath>

namespace kp {

/// When to take snapshots. All ranks share a file system, so the interval doubles, and the ranks of
/// a large job take turns.
class SnapshotSchedule {
 public:
  /// There are none if `first_seconds` is 0.
  explicit SnapshotSchedule(double first_seconds, int rank = 0)
      : interval_(first_seconds), next_(first_seconds + delay_of(rank, first_seconds)) {}

  /// Whether one is due, `seconds` into the run. It then counts as taken.
  bool take_if_due(double seconds) {
    if (interval_ <= 0 || seconds < next_) return false;
    interval_ = std::max(interval_, std::min(2 * interval_, longest_interval));
    next_ = seconds + interval_;
    return true;
  }

 private:
  static constexpr double longest_interval = 1800;
  static constexpr int ranks_per_second = 1000;

  /// Snapshots of different moments are harder to compare, so the delay is no longer than the job's
  /// size needs, and always shorter than the first interval.
  static double delay_of(int rank, double first_seconds) {
    const int turn = rank / ranks_per_second;
    return first_seconds > 0 ? std::fmod(turn, first_seconds) : 0;
  }

  double interval_;
  double next_;
};

}  // namespace kp
