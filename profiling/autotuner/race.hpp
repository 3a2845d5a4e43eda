#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "autotuner/space.hpp"

namespace kp::tuning {

inline double lowest_of(const std::vector<double>& costs) {
  return *std::min_element(costs.begin(), costs.end());
}

/// A machine's speed drifts, so costs from different times cannot be compared. In a race, the best
/// points run in rounds, one trial each, and a cost counts only against the others of its round.
/// The slowest drop out. The start point runs too unless it is far behind, and wins unless clearly
/// beaten.
class Race {
 public:
  /// The costs are medians.
  struct Result {
    Point choice;
    double cost = 0;
    double start_cost = 0;
  };

  /// `cost` is the start's, from before the race. No gain below `least_gain` is believed.
  Race(Point start, double cost, double least_gain);

  // These may be called only between rounds.
  void enter(Point challenger, std::optional<double> earlier_cost = std::nullopt);
  /// Keeps the best `most` challengers, less any that trail by more than the noise.
  void thin_out(std::size_t most);
  /// Lets a start that was given up run again, but only once: it may have met only slow spells.
  void recall_start();
  void begin_round();
  /// Best first.
  std::vector<Point> challengers() const;
  std::size_t round_length() const { return challengers_.size() + (start_runs_ ? 1 : 0); }
  bool start_runs() const { return start_runs_; }
  Result result() const;

  bool is_between_rounds() const { return waiting_.empty(); }
  const Point& next() { return runner(waiting_.back()).point; }
  void record(double cost);

 private:
  struct Runner {
    Point point;
    std::optional<double> earlier_cost;
    std::vector<double> costs;   ///< One for each round that it ran.
    std::vector<double> scores;  ///< The same since it last entered, less the round's drift.
    double score = 0;            ///< Their average.
  };

  /// The start's place is behind the challengers'.
  Runner& runner(std::size_t place) {
    return place < challengers_.size() ? challengers_[place] : start_;
  }
  void end_round();
  bool clearly_beats_start(const Runner& leader) const;
  /// How much two equal runners of one round typically differ.
  double noise() const;

  Runner start_;
  double least_gain_;
  bool start_runs_ = true;
  bool has_recalled_start_ = false;
  std::vector<Runner> challengers_;
  std::vector<std::size_t> waiting_;  ///< The places that have yet to run in this round.
  std::size_t rounds_ = 0;
  /// For pairs of runners in a round: by how much their gap differed from what was expected.
  std::vector<double> noise_samples_;
};

}  // namespace kp::tuning
