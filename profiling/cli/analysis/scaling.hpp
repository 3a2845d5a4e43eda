// A scaling study: how the times of runs change with their ranks, threads or tags.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cli/analysis/repeats.hpp"
#include "cli/analysis/short_names.hpp"

namespace kp {

struct ScalingQuestion {
  bool is_weak = false;  ///< The problem grows with the resources.
  /// The parameter that counts the resources. Without it they are ranks times threads.
  std::optional<std::string> resource{};
};

enum class ScalingPart : std::uint8_t { run, budget, gpu_budget, kernel };

/// A time of one run: the longest rank's for the run, and else the average rank's.
struct ScalingTime {
  ScalingPart part;
  std::string id;  ///< A row of a budget has its key, and a kernel its kind.
  std::string name;
  double seconds;
  std::optional<double> margin_seconds{};  ///< If it is a light run's estimate.
  bool lacks_calls = false;                ///< No burst has timed them.
};

/// What a study needs of one run, so that only one run's repeats are in memory at a time.
struct ScalingRun {
  /// Takes the fastest repeat. Throws if that is no whole run, or not of profiles.
  ScalingRun(std::string source, const Repeats& repeated);

  std::string path;
  std::map<std::string, std::string> parameters;  ///< `ranks`, `threads` if known, and the tags.
  std::size_t repeats = 1;
  double slowest_repeat_seconds = 0;
  std::vector<ScalingTime> times;
  double overhang_seconds = 0;   ///< The longest rank's time, less the mean.
  double imbalance_seconds = 0;  ///< The slowest rank's time outside MPI, less the mean.
  TimingMethod timing = TimingMethod::unknown;
  std::vector<std::string> command;   ///< By `comparable_command`.
  std::string platform;               ///< The back end, and the GPUs' models.
  std::vector<JobRow> kernel_labels;  ///< Only what `KernelNames` needs.
  std::vector<std::string> warnings;
  // `scaling_of` sets the rest.
  double resources = 1;
  std::string label;    ///< What sets it apart in its series, such as `ranks=4 threads=2`.
  std::string heading;  ///< The same in short, such as `4x2`.
};

/// Against the first run of the series. What cannot be worked out is unknown: an efficiency if the
/// resources do not vary, and both ratios if either time is 0, or if a budget's row had next to
/// none of the first run.
struct ScalingCell {
  double seconds = 0;
  std::optional<double> speedup{};
  std::optional<double> efficiency{};
  std::optional<double> lost_seconds{};  ///< Beyond the time that perfect scaling would give.
  std::optional<double> margin_seconds{};
  bool lacks_calls = false;  ///< Then nothing is worked out from its time.
};

struct ScalingRow {
  ScalingPart part;
  std::string id;
  std::string name;
  std::vector<ScalingCell> cells;  ///< One for each run.
};

/// Where the run's efficiency first falls below `least_good_efficiency`, and why.
struct ScalingLimit {
  std::size_t run;
  std::size_t row;  ///< The kernel or row of a budget that loses the most, or else 0.
};
constexpr double least_good_efficiency = 0.8;

/// Runs that are compared with each other.
struct ScalingSeries {
  std::string name;              ///< The parameters that set it apart, or empty.
  std::vector<ScalingRun> runs;  ///< The fewest resources first.
  std::vector<ScalingRow> rows;  ///< The run, the budgets, and the kernels by their longest time.
  std::optional<ScalingLimit> limit{};
  std::string verdict{};  ///< Sentences on what stops scaling first. Empty without efficiencies.

  bool has_efficiency() const { return runs.front().resources != runs.back().resources; }
  double growth_at(std::size_t run) const { return runs[run].resources / runs.front().resources; }
  /// What a time of the first run would be in that one, with perfect scaling.
  double perfect_seconds(double first, std::size_t run, bool is_weak) const {
    return is_weak ? first : first / growth_at(run);
  }
};

struct Scaling {
  bool is_weak = false;
  std::string resource;  ///< Such as `ranks` or `ranks x threads`.
  std::vector<ScalingSeries> series;
  std::vector<std::string> warnings;
  KernelNames kernel_names;
};

/// Throws if the runs do not make a study, as when nothing tells two apart.
Scaling scaling_of(std::vector<ScalingRun> runs, const ScalingQuestion& question);

}  // namespace kp
