#pragma once

#include <map>
#include <optional>
#include <vector>

#include "autotuner/race.hpp"
#include "autotuner/space.hpp"

namespace kp::tuning {

/// Finds a point of low cost from few and noisy measurements.
///
/// It measures the start, then scattered points, then neighbors and crossings of the best. One
/// measurement can be luck, costs drift, and a slow point slows the trials after it, so this only
/// picks the entrants of a `Race`, which gets half of the trials. Where there is little noise
/// entrants drop out early, and the free places go to further neighbors.
///
/// The same costs always lead to the same points, so a search is resumed by recording them again.
class Search {
 public:
  static constexpr std::size_t most_trials = 99;

  struct Trial {
    Point point;
    double cost = 0;
  };

  using Result = Race::Result;

  /// The start stays unless it is beaten by more than `least_gain`.
  explicit Search(Space space, double least_gain = 0);

  const std::vector<Trial>& trials() const { return trials_; }
  const std::optional<Result>& result() const { return result_; }

  /// What to measure now, and its finite cost. Neither may be called once there is a result.
  const Point& next() const { return next_; }
  void record(double cost);

 private:
  std::optional<Point> next_to_explore();
  /// A point that has had no trial, near the first of `good` that has one, or else a scattered one.
  std::optional<Point> new_point(const std::vector<Point>& good) const;
  /// One of the best points, with another good one's value on one axis.
  std::optional<Point> new_crossing(const std::vector<Point>& ranked) const;
  std::vector<Point> ranking() const;
  Race start_race() const;
  /// Returns false if too few trials are left for another round.
  bool prepare_round(Race& race);

  Space space_;
  double least_gain_;
  Point next_;
  std::vector<Trial> trials_;
  std::vector<Point> scattered_;
  std::map<Point, std::vector<double>> costs_;  ///< Empty for a point whose trial is still to come.
  std::optional<Race> race_;
  std::size_t places_;  ///< For challengers, in the race's present round.
  std::optional<Result> result_;
};

}  // namespace kp::tuning
