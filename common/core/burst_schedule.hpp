#pragma once

#include <algorithm>
#include <random>

namespace kp {

/// When a light run times its GPU. Each attachment of CUPTI stalls the program for some
/// milliseconds, and leaks a megabyte. So the gaps grow with the run, and a week has some fifty
/// bursts. They are random, so that the bursts cannot lock onto the program's period.
class BurstSchedule {
 public:
  /// An error needs three bursts after the first, and a run of 20 s should have them. Later ones
  /// come less often.
  static constexpr double default_gap_seconds = 5;

  explicit BurstSchedule(double first_gap_seconds = default_gap_seconds, unsigned seed = 1)
      : first_gap_(first_gap_seconds), random_(seed) {}

  /// The first burst is the longest at first, so that it sees the kernels of the start-up.
  double first_burst_seconds() const { return 4 * burst_seconds_at(0); }
  /// Longer gaps are asked for to lower the cost, so they do not make the bursts longer.
  double burst_seconds_at(double now) const {
    return std::max(std::min(first_gap_, default_gap_seconds), gap_over_run * now) / gap_over_burst;
  }
  double draw_gap_at(double now) {
    const double shortest = first_gap_ * (++gaps_ > gaps_for_an_error ? later_over_first_gap : 1);
    return std::max(shortest, gap_over_run * now) *
           std::uniform_real_distribution<double>(0.5, 1.5)(random_);
  }

 private:
  static constexpr int gaps_for_an_error = 3;
  static constexpr double later_over_first_gap = 3;
  static constexpr double gap_over_run = 0.3;
  static constexpr double gap_over_burst = 250;

  double first_gap_;
  int gaps_ = 0;
  std::mt19937 random_;
};

}  // namespace kp
