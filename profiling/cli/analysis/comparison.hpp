// What changed between two runs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/analysis/launch_changes.hpp"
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

enum class Unit : std::uint8_t { seconds, bytes, count, other };
Unit unit_of(const Metric& metric);

enum class Verdict : std::uint8_t { same, more, less, added, gone };

/// One quantity in both runs.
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
};

/// A custom metric in the whole run, and then in each row that has it, by largest difference.
struct MetricChanges {
  Metric metric;
  std::vector<Change> rows;
};

struct Comparison {
  Change run;                   ///< The longest rank's time.
  std::vector<Change> spans;    ///< The largest difference first.
  std::vector<Change> memory;   ///< The highest rank's peaks, and the average rank's leaks.
  std::vector<Change> traffic;  ///< The average rank's.
  std::vector<MetricChanges> metrics;
  bool is_gated = false;
  /// Why the two may not be comparable, and then the warnings of each.
  std::vector<std::string> warnings;
  KernelNames kernel_names;
  std::vector<LaunchChange> launches;  ///< The longest kernels first.

  std::vector<Change> failures() const;
};

/// Throws if a gate would pass unchecked: a side does not record what it needs, or is not whole.
Comparison compare(const Summary& before, const Summary& after, const Gates& gates);

}  // namespace kp
