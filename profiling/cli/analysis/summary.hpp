#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cli/analysis/interrupted_ranks.hpp"
#include "kokkos/fence_label.hpp"
#include "model/arithmetic.hpp"
#include "model/job_profile.hpp"

namespace kp {

/// One quantity over all ranks. A rank that lacks it counts as 0.
struct RankSpread {
  double min = 0;
  double mean = 0;
  double max = 0;
  int slowest = 0;  ///< The rank with `max`; of several, the lowest.
};

/// A kernel, region or section. As in the timer, a span nested in itself has the outermost's time.
struct SpanRow {
  Kind kind = Kind::region;  ///< A section has `region`.
  std::string name;
  Timing timing;
  RankSpread rank_seconds;
  bool is_type_name = false;  ///< The kernel has no label of its own.
};

struct Tally {
  std::uint64_t calls = 0;
  double seconds = 0;

  Tally& operator+=(const Tally& other) {
    calls += other.calls;
    seconds += other.seconds;
    return *this;
  }
};

struct CopyRow {
  std::string to;
  std::string from;
  std::string to_space;
  std::string from_space;
  bool fill = false;
  std::uint64_t bytes = 0;  ///< Those that moved, so none for a copy onto itself.
  Tally all;
  Tally empty;                ///< Part of `all`, as is the next.
  Tally onto_itself;          ///< And not empty.
  double device_seconds = 0;  ///< With that of the kernels in it.

  Tally useless() const { return Tally(empty) += onto_itself; }
  double bytes_per_device_second() const {
    return ratio(static_cast<double>(bytes), device_seconds);
  }
};

struct FenceRow {
  std::string name;
  FenceOrigin origin = FenceOrigin::application;
  Tally all;
  Tally idle;  ///< Part of `all`.
};

struct ViewRow {
  ViewUse use;
  std::uint64_t overwritten = 0;  ///< Initializations that a copy then replaced.
  std::uint64_t leaked_allocations = 0;
  std::uint64_t leaked_bytes = 0;
};

/// One or more ranks, as `kp report` shows them. Calls, bytes and a row's seconds are sums over the
/// ranks. Names are display names, in full. Rows are sorted by time, longest first.
struct Summary {
  bool complete = true;
  bool finalized = true;
  std::vector<InterruptedRank> interrupted;  ///< Those that are not complete.
  /// Whether every input was a profile. Timer files give only kernels and regions.
  bool detailed = true;
  TimingMethod timing = TimingMethod::unknown;        ///< The least trustworthy of the ranks'.
  std::map<TimingMethod, SomeRanks> ranks_by_timing;  ///< Without the timer files.
  double seconds = 0;                                 ///< The longest rank's.
  /// A rank has its own number, unless an earlier file took that. For their count, `rank_count`.
  std::vector<RankRow> ranks;
  std::size_t unlisted_ranks = 0;  ///< Those that a merged profile has only in its sums.
  RankSpread run_seconds;
  RankSpread kernel_seconds;
  RankSpread seconds_outside_kernels;
  std::uint64_t process_peak_bytes = 0;  ///< Of resident memory, on the highest rank; 0 if unknown.
  std::optional<int> process_peak_rank;
  std::vector<std::string> command;  ///< Like `metadata`, of the lowest rank.
  std::map<std::string, std::string> metadata;

  /// Labelled by `report_name`, and without marks of waste. The root has the sum of the run times.
  /// A timer file adds only its kernels, below the root.
  CallTree tree;
  DeviceUse devices;
  std::vector<SpanRow> kernels;  ///< With the GPU work from outside Kokkos.
  std::vector<SpanRow> regions;
  std::vector<SpanRow> sections;
  std::vector<CopyRow> copies;
  std::vector<FenceRow> fences;
  std::map<std::string, Tally> reduction_waits;  ///< By kernel.
  std::vector<MemoryRow> memory;                 ///< Highest peak first.
  std::map<std::string, ViewRow> views;
  std::map<std::string, DualViewUse> dual_views;

  bool mixes_runs = false;
  bool lacks_ranks = false;
  bool lost_gpu_timing = false;  ///< From some moment on, kernels count with no time.
  /// Sentences that must be shown with the numbers: why the run is not whole, how the timing falls
  /// short, each kind of repair, and overflow.
  std::vector<std::string> warnings;

  std::size_t rank_count() const { return ranks.size() + unlisted_ranks; }

  bool mixes_timing() const { return ranks_by_timing.size() > 1; }
  /// Whether the GPU timed every rank, so that its busy time can stand for the time in kernels.
  bool is_device_timed() const { return timing == TimingMethod::device && !mixes_timing(); }

  /// Nothing if this is all of one run. Else the end of a sentence, such as `was cut short`.
  std::optional<std::string_view> why_not_whole() const;

  /// The average rank's part of `sum`.
  template <class Number>
  double per_rank(Number sum) const {
    return static_cast<double>(sum) / static_cast<double>(rank_count());
  }
};

/// Of the result of a `ProfileSum`. Says nothing of mixed runs, or missing or interrupted ranks.
Summary summary_of_merged(JobProfile job);

}  // namespace kp
