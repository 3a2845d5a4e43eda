#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace kp::tuning {

/// A candidate: for each axis, the index of a value.
using Point = std::vector<std::size_t>;

struct Axis {
  std::size_t size = 1;
  bool is_ordered = true;  ///< Whether neighboring values are likely to cost about the same.
};

/// The candidates of a search. There can be far too many to list.
struct Space {
  std::vector<Axis> axes;
  Point start;  ///< What a choice has to beat. It must be allowed.
  std::function<bool(const Point&)> allows = [](const Point&) { return true; };
};

/// Every allowed point.
std::vector<Point> all_points(const Space& space);

/// Up to `count` different allowed points, at random but the same in every run.
std::vector<Point> scattered_points(const Space& space, std::size_t count);

/// The allowed points one move away. As `progress` goes from 0 to 1, moves shrink to a single step.
std::vector<Point> neighbors(const Space& space, const Point& point, double progress);

}  // namespace kp::tuning
