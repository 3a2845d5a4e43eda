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
inline std::vector<Point> all_points(const Space& space) {
  std::vector<Point> points;
  Point point(space.axes.size());
  for (std::size_t axis = 0; axis < point.size();) {
    if (space.allows(point)) points.push_back(point);
    for (axis = 0; axis < point.size() && ++point[axis] == space.axes[axis].size; ++axis) {
      point[axis] = 0;
    }
  }
  return points;
}

}  // namespace kp::tuning
