#include "autotuner/race.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>

namespace kp::tuning {
namespace {

/// A challenger must win by this share of the start's cost, and by this many standard errors. The
/// share is for what a trial cannot see, such as caches that the start leaves warm for other
/// kernels.
constexpr double least_share = 0.04;
constexpr double least_errors = 2;

/// A start that has never come within this share of the leader is not worth its trials.
constexpr double hopeless_share = 0.4;

double median(std::vector<double> values) {
  if (values.empty()) return 0;
  std::sort(values.begin(), values.end());
  return values[(values.size() - 1) / 2] / 2 + values[values.size() / 2] / 2;
}

/// An outlier would spoil the mean, and the median of a few values is noisy. So this is the mean of
/// the values after clamping each to within `tolerance` of the median.
double winsorized_mean(const std::vector<double>& values, double tolerance) {
  // Disturbances only add time, and two costs have no median that leaves one out.
  const double middle = values.size() == 2 ? std::min(values[0], values[1]) : median(values);
  double sum = 0;
  for (const double value : values) sum += std::clamp(value - middle, -tolerance, tolerance);
  return middle + sum / static_cast<double>(values.size());
}

/// On a busy machine most trials can be disturbed, so this is the mean of the two lowest costs.
double undisturbed(std::vector<double> costs) {
  std::sort(costs.begin(), costs.end());
  costs.resize(std::min<std::size_t>(2, costs.size()));
  return median(costs);
}

}  // namespace

Race::Race(Point start, double cost, double least_gain)
    : start_{std::move(start), cost, {}, {}, 0}, least_gain_(least_gain) {}

void Race::enter(Point challenger, std::optional<double> earlier_cost) {
  challengers_.push_back({std::move(challenger), earlier_cost, {}, {}, 0});
}

void Race::thin_out(std::size_t most) {
  if (challengers_.empty()) return;
  const double leader = challengers_.front().score;
  const double tolerance = 3 * noise();
  challengers_.resize(std::min(most, challengers_.size()));
  // The leader is skipped, since rounding can put its lowest score above its mean.
  const auto is_beaten = [&](const Runner& runner) {
    return lowest_of(runner.scores) > leader + tolerance;
  };
  challengers_.erase(std::remove_if(challengers_.begin() + 1, challengers_.end(), is_beaten),
                     challengers_.end());
  if (rounds_ >= 2 &&
      lowest_of(start_.scores) > leader + std::max(hopeless_share * std::abs(leader), tolerance)) {
    start_runs_ = false;
  }
}

void Race::recall_start() {
  if (std::exchange(has_recalled_start_, true)) return;
  start_runs_ = true;
  start_.scores.clear();
  start_.earlier_cost.reset();
}

// A slow trial also slows the next, and an application's work can vary in a cycle. Each round is
// shuffled, so that neither effect hits the same runner every time.
void Race::begin_round() {
  std::minstd_rand random(static_cast<unsigned>(++rounds_));
  for (std::size_t place = 0; place < round_length(); ++place) {
    waiting_.push_back(place);
    std::swap(waiting_.back(), waiting_[random() % waiting_.size()]);
  }
}

void Race::record(double cost) {
  runner(waiting_.back()).costs.push_back(cost);
  waiting_.pop_back();
  if (waiting_.empty()) end_round();
}

void Race::end_round() {
  std::vector<double> changes;
  for (std::size_t place = 0; place < round_length(); ++place) {
    const Runner& entrant = runner(place);
    if (!entrant.scores.empty()) {
      changes.push_back(entrant.costs.back() - entrant.score);
    } else if (entrant.earlier_cost) {
      changes.push_back(entrant.costs.back() - *entrant.earlier_cost);
    }
  }
  const double change = median(changes);
  for (std::size_t index = 1; index < changes.size(); ++index) {
    noise_samples_.push_back(std::abs(changes[index] - changes[index - 1]));
  }
  const double drift = rounds_ > 1 ? change : 0;
  const double tolerance = 2 * noise();
  for (std::size_t place = 0; place < round_length(); ++place) {
    Runner& entrant = runner(place);
    double score = entrant.costs.back() - drift;
    // So that one disturbance does not put a runner out in the first round.
    if (rounds_ == 1 && entrant.earlier_cost)
      score = std::min(score, *entrant.earlier_cost + change + tolerance);
    entrant.scores.push_back(score);
    entrant.score = winsorized_mean(entrant.scores, tolerance);
  }
  std::stable_sort(
      challengers_.begin(), challengers_.end(),
      [](const Runner& left, const Runner& right) { return left.score < right.score; });
}

double Race::noise() const { return median(noise_samples_); }

std::vector<Point> Race::challengers() const {
  std::vector<Point> points;
  points.reserve(challengers_.size());
  for (const Runner& challenger : challengers_) points.push_back(challenger.point);
  return points;
}

Race::Result Race::result() const {
  const double start_cost = median(start_.costs);
  const bool start_competes = start_runs_ && !start_.scores.empty();  // A recall can be too late.
  if (challengers_.empty() || (start_competes && !clearly_beats_start(challengers_.front())))
    return {start_.point, start_cost, start_cost};
  return {challengers_.front().point, median(challengers_.front().costs), start_cost};
}

bool Race::clearly_beats_start(const Runner& leader) const {
  const auto rounds =
      static_cast<std::ptrdiff_t>(std::min(leader.scores.size(), start_.scores.size()));
  const std::vector<double> beside(start_.costs.end() - rounds, start_.costs.end());
  const std::vector<double> own(leader.costs.end() - rounds, leader.costs.end());
  std::vector<double> gains(own.size());
  std::transform(beside.begin(), beside.end(), own.begin(), gains.begin(), std::minus<>());
  const double deviation = 1.48 * noise();  // Of a gain, if the noise is normal.
  const double error = deviation / std::sqrt(static_cast<double>(gains.size()));
  const double share = least_share * std::abs(median(start_.costs));
  return winsorized_mean(gains, 2 * deviation) >
             std::max({least_gain_, share, least_errors * error}) &&
         undisturbed(beside) - undisturbed(own) >= share;
}

}  // namespace kp::tuning
