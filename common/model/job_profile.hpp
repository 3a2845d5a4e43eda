#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "model/arithmetic.hpp"
#include "model/budget.hpp"
#include "model/kernel_table.hpp"
#include "model/profile.hpp"

namespace kp {

/// One quantity, over the ranks that have it.
struct Spread {
  std::size_t ranks = 0;
  double min = 0;
  double sum = 0;
  double max = 0;
  int slowest = 0;  ///< The rank with `max`; of several, the lowest.

  static Spread of(double value, int rank) { return {1, value, value, value, rank}; }
  Spread& operator+=(const Spread& other) {
    if (other.ranks == 0) return *this;
    if (ranks == 0) return *this = other;
    if (std::tie(other.max, slowest) > std::tie(max, other.slowest)) {
      max = other.max;
      slowest = other.slowest;
    }
    min = std::min(min, other.min);
    sum += other.sum;
    ranks += other.ranks;
    return *this;
  }

  double mean() const { return ratio(sum, static_cast<double>(ranks)); }
  /// With a 0 for each of `all_ranks` that lacks the quantity.
  Spread over(std::size_t all_ranks) const {
    return {all_ranks, ranks < all_ranks ? 0 : min, sum, max, slowest};
  }
};

/// The ranks' peaks of physical memory, as upstream's tools print them.
inline std::string process_peaks_line(const Spread& kb) {
  const auto text = [](double value) { return std::to_string(static_cast<std::uint64_t>(value)); };
  return "  Max: " + text(kb.max) + ", Min: " + text(kb.min) + ", Ave: " + text(kb.mean()) +
         " kB\n";
}

struct RankRow {
  int rank = 0;
  std::string source;  ///< The name of its file; in a merged profile, its `<host>-<pid>`.
  double seconds = 0;
  double kernel_seconds = 0;  ///< A kernel inside another counts once.
};

/// A kernel, region, section, MPI function or sampled function of a job, under its display name. A
/// section has the kind `region`.
struct JobRow : KernelRow {
  Spread rank_seconds{};
  bool is_type_name = false;  ///< The kernel has no label of its own.
  /// Only a `Summary` has these three, and finds them in the tree.
  MetricValues metrics{};
  Sites sites{};
  LaunchShapes shapes{};
};

struct Leak {
  std::uint64_t allocations = 0;
  std::uint64_t bytes = 0;

  Leak& operator+=(const Leak& other) {
    allocations += other.allocations;
    bytes = byte_sum(bytes, other.bytes);
    return *this;
  }
};

/// The ranks on which something happened.
struct SomeRanks {
  std::size_t count = 0;
  int lowest = 0;

  SomeRanks& operator+=(const SomeRanks& other) {
    if (other.count > 0 && (count == 0 || other.lowest < lowest)) lowest = other.lowest;
    count += other.count;
    return *this;
  }
};

/// A memory space, on the rank where its peak was highest.
struct MemoryRow {
  int rank = 0;
  MemorySpace space;
};

/// One kind of repair, in the words of the lowest rank that needed it.
struct RepairRow {
  SomeRanks ranks;
  RepairNote note;
};

/// The `ProfileSum` of one or more ranks. Its `Measurements` are sums, `seconds` too, except that
/// `run` is the lowest rank's and `process_peak_kb` the highest. The rest holds what sums lose.
struct JobProfile : Measurements {
  /// A merged file lists no more ranks, so that its size does not grow with the job.
  static constexpr std::size_t most_listed = 4096;

  std::vector<RankRow> ranks;  ///< In order of rank. For their count, `rank_count`.
  Spread run_seconds;
  Spread kernel_seconds;
  Spread seconds_outside_kernels;
  /// Timer files and older merged profiles are missing from these two.
  ByBudgetRow<Spread> budget{};
  Spread seconds_outside_mpi;
  std::vector<JobRow> span_rows;  ///< Kernels and regions, by name.
  std::vector<JobRow> section_rows;
  std::vector<JobRow> leaf_rows;  ///< MPI calls and sampled functions.
  std::vector<MemoryRow> memory;
  /// By View and memory space. The space is empty in an older merged profile.
  std::map<std::pair<std::string, std::string>, Leak> leaks;
  std::vector<RepairRow> repairs;
  std::map<TimingMethod, SomeRanks> ranks_by_timing;  ///< Without the timer files.
  std::optional<int> process_peak_rank;  ///< Not in timer files, or older merged profiles.

  std::size_t rank_count() const { return run_seconds.ranks; }

  /// Keeps the `most_listed` ranks with the most time in kernels.
  void shorten_list() {
    if (ranks.size() <= most_listed) return;
    std::sort(ranks.begin(), ranks.end(), [](const RankRow& a, const RankRow& b) {
      return std::tie(b.kernel_seconds, a.rank) < std::tie(a.kernel_seconds, b.rank);
    });
    ranks.resize(most_listed);
    std::sort(ranks.begin(), ranks.end(),
              [](const RankRow& a, const RankRow& b) { return a.rank < b.rank; });
  }

  template <class Visit>
  void for_each_spread(Visit visit) {
    for (Spread* spread : {&run_seconds, &kernel_seconds, &seconds_outside_kernels}) visit(*spread);
    for (Spread& spread : budget) visit(spread);
    visit(seconds_outside_mpi);
    for (auto* rows : {&span_rows, &section_rows, &leaf_rows}) {
      for (JobRow& row : *rows) visit(row.rank_seconds);
    }
  }

  /// Calls `visit(int&)` wherever a rank is named.
  template <class Visit>
  void for_each_rank(Visit visit) {
    visit(run.rank);
    for (RankRow& row : ranks) visit(row.rank);
    for_each_spread([&](Spread& spread) {
      if (spread.ranks > 0) visit(spread.slowest);
    });
    for (MemoryRow& row : memory) visit(row.rank);
    for (RepairRow& row : repairs) visit(row.ranks.lowest);
    for (auto& [method, timed] : ranks_by_timing) visit(timed.lowest);
    if (process_peak_rank) visit(*process_peak_rank);
  }
};

}  // namespace kp
