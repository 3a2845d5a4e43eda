// Tells a change in a time from the noise of the machine. docs/comparing.md gives the rules, and
// tests/benchmarks/gate measures how often they err.
#pragma once

#include <optional>
#include <vector>

#include "cli/analysis/summary.hpp"

namespace kp {

/// Whether one stall on each rank explains the difference, while the other calls did not move.
bool is_one_stall(const JobRow& before, const JobRow& after);

/// The time of the run, a kernel or a region in one repeat.
struct TimeSample {
  double seconds = 0;
  double core_wait_share = 0;   ///< 0 for a time that a GPU took.
  const JobRow* row = nullptr;  ///< Null for the run.
  /// Otherwise the share is the whole run's, or leaves out waits of other threads or ranks.
  bool is_wait_exact = false;
};
using TimeSamples = std::vector<TimeSample>;

/// By how much a time must grow to count: by both.
struct LeastGrowth {
  double share = 0;
  double seconds = 0;
};

/// Each side's lowest time without its waits for a core, or nothing if those are not exact.
std::optional<std::pair<double, double>> times_on_core(const TimeSamples& before,
                                                       const TimeSamples& after);

/// Whether the repeats of `slow` took longer than those of `fast`, by more than the waits for a
/// core and the scatter of `fast` explain.
bool has_longer_total(const TimeSamples& slow, const TimeSamples& fast, LeastGrowth least);

/// A busy machine slows nearly every total, but among many calls it leaves some alone. Returns the
/// fastest call of each side, or nothing if those say little about the totals.
std::optional<std::pair<double, double>> fastest_calls(const TimeSamples& before,
                                                       const TimeSamples& after);

/// Whether the fastest call of `slow` is longer, by more than the machine explains.
bool has_longer_calls(const TimeSamples& slow, const TimeSamples& fast, LeastGrowth least);

/// The reverse, but stricter. A slow spell throughout `before` would pass for a gain, and hide a
/// loss.
bool has_shorter_calls(const TimeSamples& after, const TimeSamples& before, LeastGrowth least);

/// Whether the machine may have hidden such growth from these tests.
bool may_hide_growth(const TimeSamples& before, const TimeSamples& after, LeastGrowth least);

}  // namespace kp
