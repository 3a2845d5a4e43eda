#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/job_profile.hpp"

namespace kp {

/// The one way in which ranks are merged, inside an MPI job and by `kp report`. The result depends
/// neither on the order of the parts nor on their grouping.
class ProfileSum {
 public:
  /// No two parts may have the same rank. `source` names the part in the list of ranks. Throws
  /// `std::runtime_error` if the part's metrics contradict an earlier part's.
  void add(const Profile& process, const std::string& source);
  void add(const JobProfile& job);
  /// A timer file has no call paths, so its kernels go below the root of the tree.
  void add(const KernelTable& table, const std::string& source, int rank);

  /// At least one part has been added.
  JobProfile finish() &&;

 private:
  /// A job's rows. Several labels and call paths of one rank can count for one row, so the rank's
  /// time in a row is known only at `end_rank`.
  class RowSums {
   public:
    void add(const JobRow& row);
    void add_label(Kind kind, std::string_view label, const Timing& timing, double seconds);
    /// With `needs_calls`, a row without calls counts as absent from the rank.
    void end_rank(int rank, bool needs_calls);
    std::vector<JobRow> by_name() &&;

   private:
    JobRow& row_at(std::size_t index, Kind kind);

    RowIndex index_;
    std::vector<JobRow> rows_;
    std::vector<std::optional<Timing>> parts_;  ///< The current rank's, by row.
    std::vector<std::size_t> rows_of_rank_;
  };

  void add_measurements(const Measurements& part);
  void add_rank(const RankRow& row);
  void add_budget(const Profile& process);
  void add_space(const MemorySpace& space, int rank);
  void add_repair(const RepairNote& note, const SomeRanks& ranks);
  void add_process_peak(std::uint64_t kb, std::optional<int> rank);

  JobProfile sum_;
  CallTreeBuilder tree_;
  RowSums spans_;
  RowSums sections_;
  RowSums leaves_;
  std::map<std::string, MemoryRow> memory_;
  std::map<std::string, RepairRow> repairs_;
};

}  // namespace kp
