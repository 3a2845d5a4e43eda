#include "autotuner/search.hpp"

#include <algorithm>
#include <cmath>

namespace kp::tuning {
namespace {

// Where each kind of trial ends. The start comes first and several times, since it may as well
// take the application's warm-up, and a kernel that is rarely launched should be left alone.
constexpr std::size_t start_end = 3;
constexpr std::size_t scattered_end = 19;
constexpr std::size_t exploring_end = 66;

constexpr std::size_t first_challengers = 5;
constexpr std::size_t first_rounds = 3;
constexpr std::size_t last_challengers = 2;
constexpr std::size_t last_rounds = 5;
static_assert(exploring_end + (first_challengers + 1) * first_rounds +
                  (last_challengers + 1) * last_rounds ==
              Search::most_trials);

/// A challenger must win by this share of the start's cost plus this many standard errors. The
/// share is for what taking turns hides, such as caches that stay warm under one choice.
constexpr double least_gain = 0.04;
constexpr double least_errors = 1.5;

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[(values.size() - 1) / 2] / 2 + values[values.size() / 2] / 2;
}

/// The median's standard error, by the median deviation, on which outliers have no pull.
double error_of_median(std::vector<double> values) {
  constexpr double error_per_deviation = 1.86;  // For normal noise.
  const double middle = median(values);
  for (double& value : values) value = std::abs(value - middle);
  return error_per_deviation * median(values) / std::sqrt(static_cast<double>(values.size()));
}

}  // namespace

Search::Search(Space space) : space_(std::move(space)), next_(space_.start) {}

void Search::record(double cost) {
  trials_.push_back({next_, cost});
  costs_[next_].push_back(cost);
  if (stage_ == Stage::exploring) {
    if (std::optional<Point> point = next_to_explore()) {
      next_ = std::move(*point);
      return;
    }
    stage_ = Stage::first_heat;
    begin_heat(first_challengers, first_rounds);
    costs_.clear();
  } else if (heat_.empty() && stage_ == Stage::first_heat) {
    stage_ = Stage::last_heat;
    begin_heat(last_challengers, last_rounds);
  } else if (heat_.empty()) {
    result_ = decide();
    return;
  }
  next_ = std::move(heat_.back());
  heat_.pop_back();
}

std::optional<Point> Search::next_to_explore() {
  const std::size_t count = trials_.size();
  if (count < start_end) return space_.start;
  if (count >= exploring_end) return std::nullopt;
  if (count == start_end) scattered_ = scattered_points(space_, exploring_end);

  const auto is_new = [&](const Point& point) { return costs_.count(point) == 0; };
  const auto scattered = std::find_if(scattered_.begin(), scattered_.end(), is_new);
  if (count < scattered_end && scattered != scattered_.end()) return *scattered;

  const double progress = static_cast<double>(count - std::min(count, scattered_end)) /
                          static_cast<double>(exploring_end - scattered_end);
  const std::vector<Point> ranked = ranking();
  for (const Point& good : ranked) {
    const std::vector<Point> near = neighbors(space_, good, progress);
    // Starting at another move each time gives every direction its turn.
    for (std::size_t move = 0; move < near.size(); ++move) {
      const Point& point = near[(count + move) % near.size()];
      if (is_new(point)) return point;
    }
  }
  if (scattered != scattered_.end()) return *scattered;
  // A small space leaves trials over, so that one disturbed measurement need not rule a point out.
  for (const Point& point : ranked) {
    if (costs_.at(point).size() == 1) return point;
  }
  return std::nullopt;
}

void Search::begin_heat(std::size_t challengers, std::size_t rounds) {
  std::vector<Point> field{space_.start};
  for (const Point& point : ranking()) {
    if (point == space_.start) continue;
    if (field.size() <= challengers) {
      field.push_back(point);
    } else {
      costs_.erase(point);
    }
  }
  // The order shifts by the round, so that work which varies in a cycle favors nobody.
  for (std::size_t round = 0; round < rounds; ++round) {
    for (std::size_t place = 0; place < field.size(); ++place) {
      heat_.push_back(field[(place + round) % field.size()]);
    }
  }
}

std::vector<Point> Search::ranking() const {
  std::multimap<double, const Point*> by_cost;
  for (const auto& [point, costs] : costs_) {
    // Disturbances only add time, and two costs have no median that leaves one out.
    by_cost.emplace(costs.size() == 2 ? std::min(costs[0], costs[1]) : median(costs), &point);
  }
  std::vector<Point> points;
  points.reserve(by_cost.size());
  for (const auto& entry : by_cost) points.push_back(*entry.second);
  return points;
}

Search::Result Search::decide() const {
  const Point best = ranking().front();
  const std::vector<double>& best_costs = costs_.at(best);
  const std::vector<double>& start_costs = costs_.at(space_.start);
  const double start_cost = median(start_costs);
  // Round by round, so that a slow spell of the machine cancels out.
  std::vector<double> gains(start_costs.size());
  std::transform(start_costs.begin(), start_costs.end(), best_costs.begin(), gains.begin(),
                 std::minus<>());
  if (median(gains) > least_gain * std::abs(start_cost) + least_errors * error_of_median(gains)) {
    return {best, median(best_costs), start_cost};
  }
  return {space_.start, start_cost, start_cost};
}

}  // namespace kp::tuning
