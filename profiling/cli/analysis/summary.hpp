#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/analysis/accounts.hpp"
#include "cli/analysis/costs.hpp"
#include "cli/analysis/kernel_limits.hpp"
#include "kokkos/kokkos_labels.hpp"
#include "model/arithmetic.hpp"
#include "model/job_profile.hpp"

namespace kp {

/// Largest `weight` first, and else in the order given.
template <class Row, class Weight>
void sort_largest_first(std::vector<Row>& rows, Weight weight) {
  std::stable_sort(rows.begin(), rows.end(),
                   [&](const Row& a, const Row& b) { return weight(a) > weight(b); });
}

struct CopyRow {
  std::string to;
  std::string from;
  std::string to_space;
  std::string from_space;
  bool fill = false;
  std::uint64_t bytes = 0;  ///< Those that moved, so none for a copy onto itself.
  Timing all;
  Timing empty;        ///< Part of `all`, as is the next.
  Timing onto_itself;  ///< And not empty.
  MetricValues metrics{};
  Sites sites{};
  Sites useless_sites{};  ///< Of the calls in `empty` and `onto_itself`.
  Waits useless{};        ///< Those calls again, and the others.
  Waits useful{};
  bool has_fences = false;  ///< False for copies on an execution space.

  std::string name() const;
  double gpu_seconds() const { return to_double(metrics[metric::gpu_seconds]); }
};

struct FenceRow {
  std::string name;
  FenceOrigin origin = FenceOrigin::application;
  Timing all;
  Timing idle;  ///< Part of `all`.
  MetricValues metrics{};
  Sites sites{};
  Sites idle_sites{};
  Waits idle_waits{};  ///< The calls in `idle` again, and the others.
  Waits busy_waits{};
};

struct ViewRow {
  ViewUse use;
  std::uint64_t overwritten = 0;  ///< Initializations that a copy then replaced.
  Leak leaked{};
};

/// What was never freed of one View in one memory space, on all ranks.
struct LeakRow {
  std::string view;
  std::string space;  ///< Empty if an older merged profile does not show it.
  Leak leaked;
};

struct LiveView {
  std::string space;
  ViewBytes view;
};

/// What a report says of a rank whose profile is not complete.
struct InterruptedRank {
  int rank = 0;
  double seconds = 0;
  Interruption interruption;
  std::vector<LiveView> largest_views{};  ///< Of those that were live; largest first.
  std::size_t live_names = 0;             ///< Of all that were live, like the next.
  std::uint64_t live_bytes = 0;
};

/// A job's profile, arranged for `kp report`. Its `span_rows` are split into `kernels` and
/// `regions`, its spreads are `over` all ranks, and its `tree` is labelled by `report_name` and has
/// no marks of waste. Its `gpu_counts` are by display name. Lists have the longest time or highest
/// peak first. A row's metrics include those of all that is nested in the row.
struct Summary : JobProfile {
  Summary() = default;
  /// `SummaryBuilder` adds what only the single files show, such as missing ranks.
  explicit Summary(JobProfile job);

  std::vector<JobRow> kernels;  ///< With the GPU work from outside Kokkos.
  std::vector<JobRow> regions;
  std::vector<CopyRow> copies;
  std::vector<FenceRow> fences;
  std::map<std::string, Waits> reduction_waits;            ///< By kernel.
  std::map<std::pair<std::string, Kind>, Waits> launches;  ///< Of the kernels that a GPU timed.
  std::map<std::string, ViewRow> view_rows;
  std::vector<LeakRow> leak_rows;
  MetricValues metric_totals;
  double own_seconds = 0;  ///< An estimate of kp's part of `seconds`.

  std::vector<JobRow> mpi_calls;
  std::vector<JobRow> host_functions;
  /// False for an older merged profile. Only the mean of a row of `budget` is then known.
  bool has_budget_spreads = true;
  std::optional<GpuBudget> gpu_budget;
  SiteNames site_names{*this};

  /// Whether every input was a profile. Timer files give only kernels and regions.
  bool detailed = true;
  bool mixes_runs = false;
  bool lacks_ranks = false;
  std::vector<InterruptedRank> interrupted;
  /// Sentences that must be shown with the numbers: what a focus leaves out, why the run is not
  /// whole, how the timing falls short, each kind of repair, and overflow.
  std::vector<std::string> warnings;

  /// What the shares are shares of.
  std::string whole() const { return !focus.empty() ? "region" : window ? "window" : "run"; }
  /// Whether any rank measured it. Where none did, its time is in the row of host code.
  bool is_measured(BudgetRow row) const {
    if (row == BudgetRow::mpi) return accounting.with_mpi > 0 || budget.of(row).sum > 0;
    return row != BudgetRow::blocked || accounting.with_blocked > 0 || budget.of(row).sum > 0;
  }
  bool is_slowed_by_kp() const {
    return detailed && own_seconds > 0.1 * seconds && per_rank(own_seconds) > 0.05;
  }
  /// 0 unless every rank has slices.
  std::size_t slice_count() const;
  double slice_seconds() const { return Slices::seconds_at_level(tree[0].slices.level()); }
  bool mixes_timing() const { return ranks_by_timing.size() > 1; }
  bool is_device_timed() const { return timing == TimingMethod::device && !mixes_timing(); }
  /// Whether the time in kernels is the time in which a GPU was busy.
  bool has_gpu_busy_time() const { return is_device_timed() && focus.empty(); }
  /// GPU kernels run while the host is in any region, so a region has no time outside them.
  bool has_time_outside_kernels() const {
    return focus.empty() || ranks_by_timing.count(TimingMethod::device) == 0;
  }
  /// False for a part of a merged profile. Only the mean of a spread is then known, except for
  /// `run_seconds`.
  bool has_spreads() const { return !is_cut() || ranks.size() == rank_count(); }
  /// False for a region in a window of a merged profile.
  bool has_run_spread() const { return has_spreads() || focus.empty() || !window; }
  /// Of resident memory, on the highest rank; 0 if unknown.
  std::uint64_t process_peak_bytes() const {
    return std::min(process_peak_kb, highest_byte_sum / 1024) * 1024;
  }

  /// Nothing if this is all of one run. Else the end of a sentence, such as `was cut short`.
  std::optional<std::string_view> why_not_whole() const;

  /// The average rank's part of `sum`.
  template <class Number>
  double per_rank(Number sum) const {
    return static_cast<double>(sum) / static_cast<double>(rank_count());
  }

  /// Nothing if no burst of the GPU's counters has seen the kernel.
  std::optional<KernelLimits> limits_of(const JobRow& kernel) const;

  /// The tree that a flame graph draws. On the host a GPU kernel is only its launch, so its
  /// `seconds` are the GPU's if that timed every rank, and else `work_seconds`.
  CallTree flame_tree() const;
  /// The metrics of each kernel, region, copy and fence, by name.
  std::map<std::pair<std::string, Kind>, MetricValues> metrics_by_row() const;
};

/// Whether a light run has left more than a few of the kernel's calls without a time.
bool lacks_timed_calls(const JobRow& kernel);
/// False if a light run knows too little of the kernel's time to tell its ranks apart.
bool has_firm_time(const JobRow& kernel);

/// The share of an OpenMP kernel's time in which its average thread worked, if that was measured.
std::optional<double> thread_efficiency(const JobRow& kernel);

/// A summary's rows added up, over all its ranks.
struct Totals {
  explicit Totals(const Summary& summary);

  std::uint64_t launches = 0;
  double launch_seconds = 0;  ///< On the host, for GPU-timed kernels, less their fences.
  Timing copies;              ///< Without the fills.
  std::uint64_t copied_bytes = 0;
  Timing fills;
  std::uint64_t filled_bytes = 0;
  Timing application_fences;
  Timing kokkos_fences;
  std::uint64_t allocations = 0;
  std::uint64_t leaked_allocations = 0;
  std::uint64_t leaked_bytes = 0;

  std::uint64_t copied_or_filled_bytes() const { return byte_sum(copied_bytes, filled_bytes); }
};

}  // namespace kp
