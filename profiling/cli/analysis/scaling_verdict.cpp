#include "cli/analysis/scaling_verdict.hpp"

#include <algorithm>
#include <cmath>

#include "base/text/format.hpp"
#include "base/text/units.hpp"

namespace kp {
namespace {

/// The first run that scales poorly. One with no more resources than the baseline has not scaled.
std::optional<std::size_t> first_poor_run(const ScalingSeries& series) {
  for (std::size_t run = 0; run < series.runs.size(); ++run) {
    const std::optional<double> efficiency = series.rows.front().cells[run].efficiency;
    if (series.growth_at(run) > 1 && efficiency &&
        std::round(100 * *efficiency) < 100 * least_good_efficiency)
      return run;
  }
  return std::nullopt;
}

/// Finds where one run loses its time. The rows of a budget do not overlap, so the blame goes to
/// one of them first, and from there to a kernel.
class Blame {
 public:
  Blame(ScalingSeries& series, std::size_t run, bool is_weak)
      : series_(series), run_(run), is_weak_(is_weak) {}

  /// Adds to the verdict, and returns the row to blame, or 0.
  std::size_t assign(const KernelNames& names) {
    // The budgets are the average rank's, so they lack what the longest rank adds to that.
    if (explains(&ScalingRun::overhang_seconds, 0)) {
      series_.verdict += " The ranks are out of balance: the longest runs " +
                         seconds_text(series_.runs[run_].overhang_seconds) +
                         " longer than the mean.";
      return 0;
    }
    // On a GPU the host's fences only wait for the kernels, so the GPU's budget decides.
    const bool on_gpu =
        std::any_of(series_.runs.begin(), series_.runs.end(),
                    [](const ScalingRun& each) { return each.timing == TimingMethod::device; });
    const auto in_budget = worst_row(on_gpu ? ScalingPart::gpu_budget : ScalingPart::budget);
    if (in_budget) {
      series_.verdict += " On the average rank, " + loss_text(*in_budget, names);
      if (series_.rows[*in_budget].id != "kernels") return explain_waits(*in_budget);
    } else if (on_gpu) {
      series_.verdict +=
          " Without the GPU's budget in every run, kp cannot say where all that went.";
    }
    const auto kernel = worst_row(ScalingPart::kernel);
    if (kernel) series_.verdict += " Of the kernels, " + loss_text(*kernel, names);
    return in_budget ? kernel.value_or(*in_budget) : 0;
  }

 private:
  double lost_in(std::size_t row) const {
    return series_.rows[row].cells[run_].lost_seconds.value_or(0);
  }

  /// Whether that time is most of what the row loses, beyond what the baseline had of it.
  bool explains(double ScalingRun::*seconds, std::size_t row) const {
    const double perfect = series_.perfect_seconds(series_.runs.front().*seconds, run_, is_weak_);
    return series_.runs[run_].*seconds - perfect > lost_in(row) / 2;
  }

  /// The row of that part that loses the most time, if any has a share of the loss.
  std::optional<std::size_t> worst_row(ScalingPart part) const {
    const double least = lost_in(0) / 100;
    std::optional<std::size_t> worst;
    for (std::size_t row = 0; row < series_.rows.size(); ++row) {
      if (series_.rows[row].part == part && lost_in(row) > (worst ? lost_in(*worst) : least))
        worst = row;
    }
    return worst;
  }

  std::string loss_text(std::size_t index, const KernelNames& names) const {
    const ScalingRow& row = series_.rows[index];
    const std::optional<double> efficiency = row.cells[run_].efficiency;
    return formatted("\"{}\" loses the most: {}{}.",
                     row.part == ScalingPart::kernel ? names.of(row.name) : row.name,
                     seconds_text(lost_in(index)),
                     efficiency ? ", at " + rounded_text(100 * *efficiency) + "% efficiency" : "");
  }

  /// An idle GPU may be waiting for MPI, and MPI for the slowest rank. Returns `row`.
  std::size_t explain_waits(std::size_t row) {
    std::size_t cause = row;
    if (const auto on_host = worst_row(ScalingPart::budget);
        series_.rows[row].id == "idle" && on_host && lost_in(*on_host) > lost_in(row) / 2) {
      cause = *on_host;
      series_.verdict += formatted(" On the host, \"{}\" loses {}.", series_.rows[cause].name,
                                   seconds_text(lost_in(cause)));
    }
    if (series_.rows[cause].id == "mpi" && explains(&ScalingRun::imbalance_seconds, cause)) {
      series_.verdict += " The ranks are out of balance: outside MPI, the slowest takes " +
                         seconds_text(series_.runs[run_].imbalance_seconds) +
                         " longer than the mean.";
    }
    return row;
  }

  ScalingSeries& series_;
  std::size_t run_;
  bool is_weak_;
};

}  // namespace

void find_limit(ScalingSeries& series, bool is_weak, const KernelNames& names) {
  const std::vector<ScalingCell>& whole = series.rows.front().cells;
  const std::string threshold = rounded_text(100 * least_good_efficiency);
  const std::optional<std::size_t> run = first_poor_run(series);
  if (!run) {
    if (whole.back().efficiency)
      series.verdict = formatted("The efficiency stays at {}% or more, up to {}.", threshold,
                                 series.runs.back().label);
    return;
  }
  const ScalingCell& poor = whole[*run];
  series.verdict = formatted(
      "The efficiency first falls below {}% at {}, to {}%: that run takes {} longer than with "
      "perfect scaling.",
      threshold, series.runs[*run].label, rounded_text(100 * poor.efficiency.value_or(0)),
      seconds_text(poor.lost_seconds.value_or(0)));
  series.limit = {*run, Blame(series, *run, is_weak).assign(names)};
}

}  // namespace kp
