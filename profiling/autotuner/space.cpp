#include "autotuner/space.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace kp::tuning {
namespace {

/// Up to this size a space is listed, so that no point is missed. Beyond it, this many are drawn.
constexpr std::size_t most_points_to_list = 20000;

/// Stops at the axis's ends.
Point moved(const Space& space, Point point, std::size_t axis, bool upwards, double progress) {
  const std::size_t size = space.axes[axis].size;
  const double first_stride = std::max(1.0, static_cast<double>(size) / 5);
  const auto stride = static_cast<std::size_t>(std::pow(first_stride, 1 - progress));
  std::size_t& index = point[axis];
  index = upwards ? std::min(index + stride, size - 1) : index - std::min(index, stride);
  return point;
}

}  // namespace

std::vector<Point> all_points(const Space& space) {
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

// The standard fixes this engine's numbers, but not what its distributions or shuffle make of them.
std::vector<Point> scattered_points(const Space& space, std::size_t count) {
  std::mt19937 random;
  double size = 1;
  for (const Axis& axis : space.axes) size *= static_cast<double>(axis.size);

  std::vector<Point> points;
  if (size <= most_points_to_list) {
    std::vector<Point> left = all_points(space);
    while (!left.empty() && points.size() < count) {
      std::swap(left[random() % left.size()], left.back());
      points.push_back(std::move(left.back()));
      left.pop_back();
    }
    return points;
  }
  Point point(space.axes.size());
  for (std::size_t draw = 0; draw < most_points_to_list && points.size() < count; ++draw) {
    for (std::size_t axis = 0; axis < point.size(); ++axis) {
      point[axis] = random() % space.axes[axis].size;
    }
    if (space.allows(point) && std::count(points.begin(), points.end(), point) == 0) {
      points.push_back(point);
    }
  }
  return points;
}

std::vector<Point> neighbors(const Space& space, const Point& point, double progress) {
  std::vector<Point> points;
  const auto add = [&](const Point& other) {
    if (other != point && space.allows(other)) points.push_back(other);
  };
  for (std::size_t axis = 0; axis < point.size(); ++axis) {
    if (!space.axes[axis].is_ordered) {
      Point other = point;
      for (other[axis] = 0; other[axis] < space.axes[axis].size; ++other[axis]) add(other);
      continue;
    }
    const Point up = moved(space, point, axis, true, progress);
    add(up);
    add(moved(space, point, axis, false, progress));
    // Trading one axis for another follows a limit or a valley, such as tiles of one volume.
    for (std::size_t traded = 0; traded < point.size(); ++traded) {
      if (traded != axis && space.axes[traded].is_ordered) {
        add(moved(space, up, traded, false, progress));
      }
    }
  }
  return points;
}

}  // namespace kp::tuning
