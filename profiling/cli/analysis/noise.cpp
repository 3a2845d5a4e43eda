#include "cli/analysis/noise.hpp"

#include <algorithm>
#include <cmath>

#include "model/arithmetic.hpp"

namespace kp {
namespace {

constexpr double least_relative_change = 0.05;
constexpr double least_run_change_seconds = 10e-3;
constexpr double least_span_change_seconds = 1e-3;
constexpr double least_span_change_share = 0.001;
constexpr double least_change_of_long_calls = 0.1;
constexpr double least_standard_errors = 3;

/// The variance of a sum of calls like these.
double variance_of_total(const Durations& durations) {
  double calls = 0;
  double sum = 0;
  double squares = 0;
  for (const Durations::Bucket& bucket : durations.buckets()) {
    const auto weight = static_cast<double>(bucket.calls);
    const double seconds = Durations::seconds_of(bucket.index);
    calls += weight;
    sum += weight * seconds;
    squares += weight * seconds * seconds;
  }
  return std::max(0.0, squares - sum * ratio(sum, calls));
}

}  // namespace

NoiseRule::NoiseRule(const Summary& before, const Summary& after, std::optional<double> gate)
    : before_(before),
      after_(after),
      relative_noise_(std::min(least_relative_change, gate.value_or(1))) {}

bool NoiseRule::explains_run() const {
  return is_small(before_.seconds, after_.seconds, least_run_change_seconds);
}

bool NoiseRule::explains(const SpanRow& before, const SpanRow& after) const {
  const double run_seconds = std::min(before_.run_seconds.mean, after_.run_seconds.mean);
  return is_scatter(before, after) ||
         is_small(before.rank_seconds.mean, after.rank_seconds.mean,
                  std::max(least_span_change_seconds, least_span_change_share * run_seconds));
}

bool NoiseRule::is_small(double before, double after, double noise_seconds) const {
  return std::abs(after - before) <= std::max(noise_seconds, relative_noise_ * before);
}

/// Whether one stall on each rank explains the difference, while the other calls did not move.
bool NoiseRule::is_scatter(const SpanRow& before, const SpanRow& after) const {
  const Durations& old_calls = before.timing.durations;
  const Durations& new_calls = after.timing.durations;
  const double calls = after_.per_rank(after.timing.calls);
  if (before_.per_rank(before.timing.calls) != calls || old_calls.empty() || new_calls.empty())
    return false;
  const double difference = after.rank_seconds.mean - before.rank_seconds.mean;
  const auto growth_at = [&](double fraction) {
    const double old_call = old_calls.percentile(fraction);
    const double new_call = new_calls.percentile(fraction);
    return (difference > 0 ? ratio(new_call, old_call) : ratio(old_call, new_call)) - 1;
  };
  // Where one label has calls of many sizes, the few large ones can be nearly all of its time.
  const double second_longest = 1 - 1.5 / calls;
  if (growth_at(0.5) > least_relative_change ||
      growth_at(second_longest) > least_change_of_long_calls)
    return false;
  const double error = std::hypot(before_.per_rank(std::sqrt(variance_of_total(old_calls))),
                                  after_.per_rank(std::sqrt(variance_of_total(new_calls))));
  return std::abs(difference) < least_standard_errors * error;
}

bool is_process_peak_noise(double before_bytes, double after_bytes, std::optional<double> gate) {
  constexpr double huge_page_bytes = 2 << 20;
  const double relative_noise = std::min(least_relative_change, gate.value_or(1));
  return std::abs(after_bytes - before_bytes) <=
         std::max(huge_page_bytes, relative_noise * before_bytes);
}

}  // namespace kp
