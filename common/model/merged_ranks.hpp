#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/call_tree.hpp"
#include "model/timing_method.hpp"

namespace kp {

/// A time, over the ranks that have it.
struct Spread {
  std::size_t ranks = 0;
  double min = 0;
  double sum = 0;
  double max = 0;
  int slowest = 0;  ///< The rank with `max`; of several, the lowest.

  static Spread of(double seconds, int rank) { return {1, seconds, seconds, seconds, rank}; }
  Spread& operator+=(const Spread& other);
};

struct RankRow {
  int rank = 0;
  std::string source;  ///< The name of its file; in a merged profile, its `<host>-<pid>`.
  double seconds = 0;
  double kernel_seconds = 0;  ///< A kernel inside another counts once.
};

/// A kernel, region or section under its display name, over all its call paths.
struct SpanSum {
  Timing timing;
  Spread spread;
  bool is_type_name = false;

  SpanSum& operator+=(const SpanSum& other);
};

using SpanSums = std::map<std::pair<std::string, Kind>, SpanSum>;

struct Leak {
  std::uint64_t allocations = 0;
  std::uint64_t bytes = 0;

  Leak& operator+=(const Leak& other);
};

/// The ranks on which something happened.
struct SomeRanks {
  std::size_t count = 0;
  int lowest = 0;

  /// Whether `other` has the rank that speaks for both.
  bool yields_to(const SomeRanks& other) const {
    return other.count > 0 && (count == 0 || other.lowest < lowest);
  }
  SomeRanks& operator+=(const SomeRanks& other);
};

/// What a profile of several ranks needs besides its sums.
struct MergedRanks {
  /// A merged file lists no more, so that its size does not grow with the job.
  static constexpr std::size_t most_listed = 4096;

  std::vector<RankRow> listed;
  Spread run;
  Spread in_kernels;
  Spread outside_kernels;
  SpanSums spans;
  SpanSums sections;
  std::map<std::string, int> peak_ranks;      ///< By memory space.
  std::map<std::string, Leak> leaks;          ///< By View.
  std::map<std::string, SomeRanks> repaired;  ///< By the repair's id.
  std::map<TimingMethod, SomeRanks> timed;
  std::optional<int> process_peak_rank;  ///< Not in timer files, or older merged profiles.

  std::size_t count() const { return run.ranks; }

  /// Keeps the `most_listed` with the most time in kernels.
  void shorten_list();

  /// Calls `visit(int&)` wherever a rank is named.
  template <class Visit>
  void for_each_rank(Visit visit) {
    for (RankRow& row : listed) visit(row.rank);
    for (Spread* spread : {&run, &in_kernels, &outside_kernels}) visit(spread->slowest);
    for (SpanSums* sums : {&spans, &sections}) {
      for (auto& [key, sum] : *sums) visit(sum.spread.slowest);
    }
    for (auto& [space, rank] : peak_ranks) visit(rank);
    for (auto& [id, ranks] : repaired) visit(ranks.lowest);
    for (auto& [method, ranks] : timed) visit(ranks.lowest);
    if (process_peak_rank) visit(*process_peak_rank);
  }
};

}  // namespace kp
