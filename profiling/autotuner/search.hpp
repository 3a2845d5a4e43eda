#pragma once

#include <map>
#include <optional>
#include <vector>

#include "autotuner/space.hpp"

namespace kp::tuning {

/// Finds a point of low cost from few and noisy measurements.
///
/// It measures the start, then scattered points, then the neighbors of the best so far.
/// One measurement can be luck, and costs drift, so the best few and the start then take turns in a
/// final, and only the final counts. The start stays unless it is clearly beaten.
///
/// The same costs always lead to the same points, so a search is resumed by recording them again.
class Search {
 public:
  static constexpr std::size_t most_trials = 99;

  struct Trial {
    Point point;
    double cost = 0;
  };

  /// The costs are medians.
  struct Result {
    Point choice;
    double cost = 0;
    double start_cost = 0;
  };

  explicit Search(Space space);

  const Space& space() const { return space_; }
  const std::vector<Trial>& trials() const { return trials_; }
  const std::optional<Result>& result() const { return result_; }

  /// What to measure now, and its finite cost. Neither may be called once there is a result.
  const Point& next() const { return next_; }
  void record(double cost);

 private:
  std::optional<Point> next_to_explore();
  /// The start and the `challengers` best others go on, with `rounds` trials each.
  void begin_heat(std::size_t challengers, std::size_t rounds);
  std::vector<Point> ranking() const;
  Result decide() const;

  enum class Stage { exploring, first_heat, last_heat };

  Space space_;
  Stage stage_ = Stage::exploring;
  Point next_;
  std::vector<Trial> trials_;
  std::vector<Point> scattered_;
  std::vector<Point> heat_;  ///< The trials left in it.
  /// Of the points still in the race. A final starts with none of the earlier costs.
  std::map<Point, std::vector<double>> costs_;
  std::optional<Result> result_;
};

}  // namespace kp::tuning
