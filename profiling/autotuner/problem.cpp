#include "autotuner/problem.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace kp::tuning {
namespace {

// Each trial runs on the caches that another choice left, which on 16 threads can cost the default
// half a microsecond more than its rivals.
constexpr double least_seconds_gained = 1e-6;

}  // namespace

Problem::Problem(Specification specification)
    : specification_(std::move(specification)),
      search_(specification_.space, least_seconds_gained) {}

void Problem::restart(const std::string& goal) {
  goal_ = goal;
  search_ =
      Search(specification_.space, goal == TuningRecord::time_goal ? least_seconds_gained : 0);
}

Resumed Problem::resume(const TuningRecord& record) {
  if (record.result) {
    const std::optional<Point> point = point_of(record.result->choice);
    if (!point) return Resumed::with_no_such_candidate;
    settled_ = {values_at(*point), *record.result, true};
  }
  restart(record.goal);
  for (const TuningRecord::Trial& trial : record.trials) {
    // Another default, or another version of the search, takes another path from here.
    if (settled_ || trial.values != texts_at(search_.next())) return Resumed::on_another_path;
    advance(trial.cost);
  }
  return Resumed::fully;
}

std::optional<Point> Problem::begin_trial() {
  // A first launch pays for loading code and touching memory.
  if (settled_ || is_stalled() || !std::exchange(is_warm_, true)) return std::nullopt;
  ++unanswered_;
  return search_.next();
}

void Problem::record(const Point& point, const std::string& goal, double cost) {
  if (settled_) return;
  if (goal != goal_) {
    restart(goal);
  } else {
    unanswered_ = 0;
  }
  if (point != search_.next()) return;  // Another thread has measured it meanwhile.
  has_new_trials_ = true;
  advance(std::isfinite(cost) ? std::clamp(cost, -failed_cost, failed_cost) : failed_cost);
}

void Problem::advance(double cost) {
  search_.record(cost);
  const std::optional<Search::Result>& found = search_.result();
  if (!found) return;
  TuningRecord::Result result{texts_at(found->choice), found->cost, std::nullopt};
  if (specification_.start_is_default) result.default_cost = found->start_cost;
  settled_ = {values_at(found->choice), result, false};
}

std::optional<TuningRecord> Problem::cache_update() const {
  if (!has_new_trials_) return std::nullopt;
  TuningRecord record{goal_, {}, std::nullopt};
  if (settled_) {
    record.result = settled_->result;
    return record;
  }
  for (const Search::Trial& trial : search_.trials()) {
    record.trials.push_back({texts_at(trial.point), trial.cost});
  }
  return record;
}

Values Problem::values_at(const Point& point) const {
  Values values;
  for (std::size_t axis = 0; axis < point.size(); ++axis) {
    values.push_back(specification_.values[axis][point[axis]]);
  }
  return values;
}

TuningRecord::Values Problem::texts_at(const Point& point) const {
  TuningRecord::Values texts;
  for (const Value& value : values_at(point)) texts.push_back(to_text(value));
  return texts;
}

std::optional<Point> Problem::point_of(const TuningRecord::Values& texts) const {
  if (texts.size() != specification_.values.size()) return std::nullopt;
  Point point;
  for (const Values& values : specification_.values) {
    const auto found = std::find_if(values.begin(), values.end(), [&](const Value& value) {
      return to_text(value) == texts[point.size()];
    });
    if (found == values.end()) return std::nullopt;
    point.push_back(static_cast<std::size_t>(found - values.begin()));
  }
  return specification_.space.allows(point) ? std::optional(point) : std::nullopt;
}

}  // namespace kp::tuning
