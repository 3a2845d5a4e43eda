#include "cli/analysis/time_noise.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "cli/analysis/repeats.hpp"

namespace kp {
namespace {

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

struct Extremes {
  double least;
  double most;
};

Extremes extremes_of(const TimeSamples& samples, double (*value_of)(const TimeSample&)) {
  Extremes extremes{value_of(samples.front()), value_of(samples.front())};
  for (const TimeSample& sample : samples)
    extremes = {std::min(extremes.least, value_of(sample)),
                std::max(extremes.most, value_of(sample))};
  return extremes;
}

double total_of(const TimeSample& sample) { return sample.seconds; }
double wait_share_of(const TimeSample& sample) { return sample.core_wait_share; }
double total_on_core(const TimeSample& sample) {
  return sample.seconds * (1 - sample.core_wait_share);
}
double calls_of(const TimeSample& sample) {
  return static_cast<double>(sample.row->timing.calls) /
         static_cast<double>(sample.row->rank_seconds.ranks);
}
double fastest_call_of(const TimeSample& sample) { return sample.row->timing.durations.shortest(); }
double median_call_of(const TimeSample& sample) {
  return sample.row->timing.durations.percentile(0.5);
}

bool exceeds(double slow, double fast, LeastGrowth least) {
  constexpr double rounding = 1e-9;  // Growth by exactly the gate passes.
  return slow > fast * (1 + least.share + rounding) && slow > fast + least.seconds;
}

/// The calls of all repeats, as a share of them for each bucket of the histogram.
std::map<int, double> share_by_bucket(const TimeSamples& samples) {
  std::map<int, double> shares;
  for (const TimeSample& sample : samples) {
    const Timing& timing = sample.row->timing;
    const double all_calls =
        static_cast<double>(timing.calls) * static_cast<double>(samples.size());
    for (const Durations::Bucket bucket : timing.durations.buckets())
      shares[int{bucket.index}] += static_cast<double>(bucket.calls) / all_calls;
  }
  return shares;
}

/// A virtual machine's neighbours can slow every call for seconds, and no wait shows that. Then the
/// calls of `slow` take times that were common in `fast` too, whereas slower code takes new ones.
bool looks_like_slow_spell(const TimeSamples& slow, const TimeSamples& fast) {
  constexpr double least_stall_factor = 2.5;  // Longer calls were interrupted, and tell nothing.
  constexpr double least_explained_share = 0.8;
  const int last =
      Durations::bucket_of(least_stall_factor * extremes_of(slow, fastest_call_of).least);
  std::map<int, double> known = share_by_bucket(fast);
  double all = 0;
  double explained = 0;
  for (const auto& [bucket, share] : share_by_bucket(slow)) {
    if (bucket > last) break;
    all += share;
    // The spell may have covered only a part of `fast`, and the clock rate drifts by a bucket.
    explained += std::min(share, known[bucket - 1] + 2 * known[bucket] + known[bucket + 1]);
  }
  return explained >= least_explained_share * all;
}

/// The scheduler interrupts every call that is longer than its time slice.
bool are_all_calls_interrupted(const TimeSamples& samples) {
  constexpr double short_time_slice = 2e-3;
  return extremes_of(samples, fastest_call_of).least > short_time_slice;
}

/// A thread that takes turns with others finds its caches cold, so some growth is the machine's.
bool has_longer_time_on_core(const TimeSamples& slow, const TimeSamples& fast, LeastGrowth least) {
  constexpr double slowdown_per_wait_share = 0.1;
  const double more_waits =
      extremes_of(slow, wait_share_of).least - extremes_of(fast, wait_share_of).least;
  const double lowest = extremes_of(slow, total_on_core).least /
                        (1 + slowdown_per_wait_share * std::max(0.0, more_waits));
  // A virtual machine's neighbours slow a core without any wait. If a repeat of `fast` took as
  // long, the machine alone can explain the time. Only a row that has no other test may ignore one
  // in five.
  const bool is_only_test = fast.front().row != nullptr && !fastest_calls(slow, fast);
  const auto as_slow = std::count_if(fast.begin(), fast.end(), [&](const TimeSample& sample) {
    return total_on_core(sample) >= lowest;
  });
  return exceeds(lowest, extremes_of(fast, total_on_core).least, least) &&
         static_cast<std::size_t>(as_slow) <= (is_only_test ? fast.size() / 5 : 0);
}

}  // namespace

bool is_one_stall(const JobRow& before, const JobRow& after) {
  constexpr double least_change_of_median = 0.05;
  constexpr double least_change_of_long_calls = 0.1;
  constexpr double least_standard_errors = 3;
  const auto per_rank = [](const JobRow& row, auto sum) {
    return static_cast<double>(sum) / static_cast<double>(row.rank_seconds.ranks);
  };
  const Durations& old_calls = before.timing.durations;
  const Durations& new_calls = after.timing.durations;
  const double calls = per_rank(after, after.timing.calls);
  if (per_rank(before, before.timing.calls) != calls || old_calls.empty() || new_calls.empty())
    return false;
  const double difference = after.rank_seconds.mean() - before.rank_seconds.mean();
  const auto growth_at = [&](double fraction) {
    const double old_call = old_calls.percentile(fraction);
    const double new_call = new_calls.percentile(fraction);
    return (difference > 0 ? ratio(new_call, old_call) : ratio(old_call, new_call)) - 1;
  };
  // Where one label has calls of many sizes, the few large ones can be nearly all of its time.
  const double second_longest = 1 - 1.5 / calls;
  if (growth_at(0.5) > least_change_of_median ||
      growth_at(second_longest) > least_change_of_long_calls)
    return false;
  const double error = std::hypot(per_rank(before, std::sqrt(variance_of_total(old_calls))),
                                  per_rank(after, std::sqrt(variance_of_total(new_calls))));
  return std::abs(difference) < least_standard_errors * error;
}

std::optional<std::pair<double, double>> times_on_core(const TimeSamples& before,
                                                       const TimeSamples& after) {
  for (const TimeSamples* side : {&before, &after}) {
    for (const TimeSample& sample : *side) {
      if (!sample.is_wait_exact) return std::nullopt;
    }
  }
  return std::pair{extremes_of(before, total_on_core).least,
                   extremes_of(after, total_on_core).least};
}

bool has_longer_total(const TimeSamples& slow, const TimeSamples& fast, LeastGrowth least) {
  if (times_on_core(slow, fast)) return has_longer_time_on_core(slow, fast, least);
  // The waits are an estimate here, so the margins are wide. They also cover cold caches.
  constexpr double slowdown_per_wait_share = 0.5;
  const double least_on_core =
      extremes_of(slow, total_on_core).least /
      (1 + slowdown_per_wait_share * extremes_of(slow, wait_share_of).least);
  const Extremes usual = extremes_of(fast, total_on_core);
  return exceeds(extremes_of(slow, total_of).least, extremes_of(fast, total_of).least, least) &&
         exceeds(least_on_core - (usual.most - usual.least), usual.most, least);
}

std::optional<std::pair<double, double>> fastest_calls(const TimeSamples& before,
                                                       const TimeSamples& after) {
  constexpr double least_calls = 20;
  constexpr double least_share_of_mean_call = 0.1;  // Or it may be a call with nothing to do.
  for (const TimeSamples* side : {&before, &after}) {
    for (const TimeSample& sample : *side) {
      if (sample.row == nullptr || sample.row->timing.durations.empty() ||
          calls_of(sample) != calls_of(before.front()) || calls_of(sample) < least_calls)
        return std::nullopt;
    }
    if (extremes_of(*side, fastest_call_of).least * calls_of(before.front()) <
        least_share_of_mean_call * extremes_of(*side, total_on_core).least)
      return std::nullopt;
  }
  // Even the fastest of long calls holds waits, which the time on a core is free of.
  if (times_on_core(before, after) &&
      (are_all_calls_interrupted(before) || are_all_calls_interrupted(after)))
    return std::nullopt;
  return std::pair{extremes_of(before, fastest_call_of).least,
                   extremes_of(after, fastest_call_of).least};
}

bool has_longer_calls(const TimeSamples& slow, const TimeSamples& fast, LeastGrowth least) {
  const auto fastest = fastest_calls(slow, fast);
  if (!fastest) return false;
  auto [slow_call, fast_call] = *fastest;
  if (are_all_calls_interrupted(slow)) slow_call *= 1 - extremes_of(slow, wait_share_of).least;
  const double calls = calls_of(slow.front());
  // Work may only have moved between calls, which totals with little scatter would show.
  const bool totals_allow_it =
      exceeds(extremes_of(slow, total_of).most, extremes_of(fast, total_on_core).least, least);
  return exceeds(slow_call * calls, fast_call * calls, least) && totals_allow_it &&
         !looks_like_slow_spell(slow, fast);
}

bool has_shorter_calls(const TimeSamples& after, const TimeSamples& before, LeastGrowth least) {
  return has_longer_calls(before, after, least) &&
         extremes_of(after, median_call_of).most < extremes_of(before, median_call_of).most;
}

bool may_hide_growth(const TimeSamples& before, const TimeSamples& after, LeastGrowth least) {
  const auto has_grown = [&](double (*value_of)(const TimeSample&)) {
    return exceeds(extremes_of(after, value_of).least, extremes_of(before, value_of).least, least);
  };
  const bool was_busy = std::max(extremes_of(before, wait_share_of).least,
                                 extremes_of(after, wait_share_of).least) >= busy_machine_share;
  const auto fastest = fastest_calls(before, after);
  // A fastest call that moved either way, and was not believed, shows a slow spell on one side.
  if (fastest) {
    const double calls = calls_of(before.front());
    const auto [shorter, longer] = std::minmax(fastest->first, fastest->second);
    if (exceeds(longer * calls, shorter * calls, least)) return true;
  }
  if (times_on_core(before, after)) return has_grown(total_on_core);
  if (!was_busy) return has_grown(total_of);
  return !fastest || are_all_calls_interrupted(before) || has_grown(total_on_core);
}

}  // namespace kp
