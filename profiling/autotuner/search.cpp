#include "autotuner/search.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace kp::tuning {
namespace {

// Where each kind of trial ends. The start comes first and several times, since it may as well
// take the application's warm-up, and a kernel that is rarely launched should be left alone.
constexpr std::size_t start_end = 3;
constexpr std::size_t scattered_end = 15;
constexpr std::size_t exploring_end = 46;
constexpr std::size_t strides_end = 60;  ///< From here on, a neighbor is one step away.
/// After this, a newcomer to the race would have too few rounds to prove itself.
constexpr std::size_t entries_end = 84;
/// From here on, a start that still runs faces only the leader, who may owe its lead to luck.
constexpr std::size_t duel_start = 80;

constexpr std::size_t first_places = 14;
constexpr std::size_t last_places = 3;
/// Of a round's places, the share that the next one has.
constexpr double kept_places = 0.7;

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

/// Up to `count` different allowed points, at random but the same in every run. The standard fixes
/// this engine's numbers, but not what its distributions or shuffle make of them.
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

/// The allowed points one move away. As `progress` goes from 0 to 1, moves shrink to a single step.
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

}  // namespace

Search::Search(Space space, double least_gain)
    : space_(std::move(space)),
      least_gain_(least_gain),
      next_(space_.start),
      places_(first_places) {}

void Search::record(double cost) {
  trials_.push_back({next_, cost});
  costs_[next_].push_back(cost);
  if (!race_) {
    if (std::optional<Point> point = next_to_explore()) {
      next_ = std::move(*point);
      return;
    }
    race_ = start_race();
  } else {
    race_->record(cost);
    if (race_->is_between_rounds() && !prepare_round(*race_)) {
      result_ = race_->result();
      return;
    }
  }
  if (race_->is_between_rounds()) race_->begin_round();
  next_ = race_->next();
}

std::optional<Point> Search::next_to_explore() {
  const std::size_t count = trials_.size();
  if (count < start_end) return space_.start;
  if (count >= exploring_end) return std::nullopt;
  if (count == start_end) scattered_ = scattered_points(space_, most_trials);

  const std::vector<Point> ranked = ranking();
  if (count >= scattered_end && count % 2 == 0) {
    if (auto point = new_crossing(ranked)) return point;
  }
  if (auto point = new_point(count < scattered_end ? std::vector<Point>() : ranked)) return point;
  // A small space leaves trials over, so that one disturbed measurement need not rule a point out.
  for (const Point& point : ranked) {
    if (costs_.at(point).size() == 1) return point;
  }
  return std::nullopt;
}

std::optional<Point> Search::new_point(const std::vector<Point>& good) const {
  const std::size_t count = costs_.size() + start_end;
  const double progress =
      std::min(1.0, static_cast<double>(count - std::min(count, scattered_end)) /
                        static_cast<double>(strides_end - scattered_end));
  const auto is_new = [&](const Point& point) { return costs_.count(point) == 0; };
  for (const Point& center : good) {
    const std::vector<Point> near = neighbors(space_, center, progress);
    // Starting at another move each time gives every direction its turn.
    for (std::size_t move = 0; move < near.size(); ++move) {
      const Point& point = near[(count + move) % near.size()];
      if (is_new(point)) return point;
    }
  }
  const auto scattered = std::find_if(scattered_.begin(), scattered_.end(), is_new);
  return scattered != scattered_.end() ? std::optional(*scattered) : std::nullopt;
}

// A tile's cost often depends on one of its sides alone. Single steps would be slow to try a good
// length of that side in other tiles, so this copies it from one point into another.
std::optional<Point> Search::new_crossing(const std::vector<Point>& ranked) const {
  constexpr std::size_t parents = 3;
  constexpr std::size_t longest_axis = 32;  // A longer one needs its trials for new values.
  const std::size_t turn = trials_.size() / 2;
  for (std::size_t other = 1; other < ranked.size(); ++other) {
    Point point = ranked[turn % std::min(parents, ranked.size())];
    const std::size_t axis = (turn + other) % point.size();
    if (space_.axes[axis].size > longest_axis) continue;
    point[axis] = ranked[other][axis];
    if (costs_.count(point) == 0 && space_.allows(point)) return point;
  }
  return std::nullopt;
}

std::vector<Point> Search::ranking() const {
  std::multimap<double, const Point*> by_cost;
  for (const auto& [point, costs] : costs_) by_cost.emplace(lowest_of(costs), &point);
  std::vector<Point> points;
  points.reserve(by_cost.size());
  for (const auto& entry : by_cost) points.push_back(*entry.second);
  return points;
}

Race Search::start_race() const {
  Race race(space_.start, lowest_of(costs_.at(space_.start)), least_gain_);
  for (const Point& point : ranking()) {
    if (point != space_.start && race.challengers().size() < places_) {
      race.enter(point, lowest_of(costs_.at(point)));
    }
  }
  return race;
}

bool Search::prepare_round(Race& race) {
  places_ =
      std::max(last_places, static_cast<std::size_t>(kept_places * static_cast<double>(places_)));
  race.thin_out(places_);
  if (trials_.size() >= duel_start && race.start_runs()) {
    race.thin_out(1);
  } else if (trials_.size() >= entries_end) {
    race.recall_start();
  } else {
    std::vector<Point> good = race.challengers();
    const std::vector<Point> ranked = ranking();
    good.insert(good.end(), ranked.begin(), ranked.end());
    while (race.challengers().size() < places_) {
      const std::optional<Point> newcomer = new_point(good);
      if (!newcomer) break;
      costs_[*newcomer];
      race.enter(*newcomer);
    }
  }
  return trials_.size() + race.round_length() <= most_trials;
}

}  // namespace kp::tuning
