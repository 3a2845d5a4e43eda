// What changed between two runs, or two sets of repeats.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/analysis/launch_changes.hpp"
#include "cli/analysis/repeats.hpp"
#include "cli/analysis/short_names.hpp"
#include "cli/analysis/summary.hpp"

namespace kp {

/// By how much each may grow, as a fraction of the old value.
struct Gates {
  std::optional<double> time;
  std::optional<double> memory;
  std::optional<double> counts;
  std::optional<double> process_memory;

  bool any() const { return time || memory || counts || process_memory; }
};

/// A kernel with less of the run is too slight for a gate.
constexpr double least_gated_share = 0.02;

enum class Unit : std::uint8_t { seconds, bytes, count, other, joules, watts };
Unit unit_of(const Metric& metric);

enum class Verdict : std::uint8_t { same, more, less, added, gone };

/// The table of the diff in which an overall quantity stands.
enum class Topic : std::uint8_t { run, balance, memory, counts, energy };

/// One quantity on both sides. With repeats, a side's value is the lowest.
struct Change {
  std::string name;
  Unit unit = Unit::count;
  double before = 0;
  double after = 0;
  Verdict verdict = Verdict::same;  ///< `same` also for noise.
  bool fails = false;               ///< It is over its gate.
  Kind kind = Kind::single;  ///< Of the kernel, region, copy or fence, if the quantity is one's.
  double calls_before = 0;   ///< The average rank's, like the next. Only with a span's time.
  double calls_after = 0;
  std::string id{};  ///< Only an overall quantity has this, and a `topic`.
  Topic topic = Topic::run;
  std::vector<double> repeats_before{};  ///< Each repeat's value, in rising order.
  std::vector<double> repeats_after{};
  std::optional<std::pair<double, double>> fastest_calls{};  ///< Old and new, where they tell.
  bool is_by_fastest_call = false;  ///< The verdict rests on those, since the totals scatter.
  bool is_undecided = false;        ///< It passes, but the noise may hide a slowdown.
  /// Old and new without the waits for a core, where those are exact. These stand for the totals.
  std::optional<std::pair<double, double>> times_on_core{};
  /// Old and new, of a kernel's time if either is an estimate.
  std::optional<std::pair<double, double>> margins{};
  std::pair<double, double> untimed_calls{};  ///< The average rank's, which no burst has timed.
};

/// A custom metric in the whole run, and then in each row that has it, by largest difference.
struct MetricChanges {
  Metric metric;
  std::vector<Change> rows;
};

struct Comparison {
  std::vector<Change> overall;         ///< Those of `run_quantities` that all runs have.
  std::vector<Change> spans;           ///< The largest difference first.
  std::vector<MetricChanges> metrics;  ///< Of each side's fastest run, like the next.
  std::vector<LaunchChange> launches;  ///< The longest kernels first.
  KernelNames kernel_names;
  std::size_t old_repeats = 1;
  std::size_t new_repeats = 1;
  bool is_gated = false;
  /// Why the two may not be comparable, and then the warnings of each.
  std::vector<std::string> warnings{};
  std::vector<std::string> notes{};  ///< What the times rest on, and what they cannot tell.

  std::vector<Change> failures() const;
};

/// Throws if a gate would pass unchecked: a side does not record what it needs, or is not whole.
Comparison compare(const Repeats& before, const Repeats& after, const Gates& gates);

}  // namespace kp
