#pragma once

#include <algorithm>
#include <cmath>

#include "model/arithmetic.hpp"

namespace kp {

/// Estimates a total from bursts, such as a kernel's time from some of its calls. What the bursts
/// saw counts as it is. The rest is taken to have their weighted mean, as in a survey's ratio
/// estimator. Calls within a burst are much alike, so only the spread between bursts tells how far
/// to trust that mean.
class RatioEstimate {
 public:
  struct Total {
    double value = 0;
    double margin = 0;  ///< Half the width of the 95% confidence interval.
  };

  /// A burst saw `amount` in `count` units, and stands for `weight` times as much that none saw.
  void add(double amount, double count, double weight) {
    seen_amount_ += amount;
    seen_count_ += count;
    amount *= weight;
    count *= weight;
    amount_ += amount;
    count_ += count;
    squared_amounts_ += amount * amount;
    products_ += amount * count;
    squared_counts_ += count * count;
  }

  double seen_amount() const { return seen_amount_; }
  double seen_count() const { return seen_count_; }

  /// For `count` units in all, with those that were seen.
  Total total_for(double count) const {
    const double unseen = std::max(0.0, count - seen_count_);
    const double mean = count_ > 0 ? amount_ / count_ : ratio(seen_amount_, seen_count_);
    return {seen_amount_ + unseen * mean, unseen * margin_of(mean)};
  }

 private:
  double margin_of(double mean) const {
    // With unequal weights, the bursts are worth fewer than they number.
    const double bursts = ratio(count_ * count_, squared_counts_);
    if (bursts < 2) return mean;
    const double freedom = bursts - 1;
    const double students_t =
        2 + 2.5 / freedom + 8 / (freedom * freedom * freedom);  // Approximately.
    const double squared_errors =
        std::max(0.0, squared_amounts_ - 2 * mean * products_ + mean * mean * squared_counts_);
    // As in a jackknife: each burst has pulled the mean its way, so its error looks too small.
    return students_t * std::sqrt(squared_errors) * bursts / freedom / count_;
  }

  double seen_amount_ = 0;
  double seen_count_ = 0;
  // Sums over the bursts, of weighted amounts and counts.
  double amount_ = 0;
  double count_ = 0;
  double squared_amounts_ = 0;
  double products_ = 0;
  double squared_counts_ = 0;
};

}  // namespace kp
