#pragma once

#include <limits>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cli/analysis/summary.hpp"

namespace kp {

/// Tells whether files are all the ranks of one run.
class RunCheck {
 public:
  void add(const Profile& profile) {
    add(profile, {{profile.run.rank, ""}}, Spread::of(profile.seconds, profile.run.rank));
  }
  void add(const JobProfile& job) { add(job, job.ranks, job.run_seconds); }
  /// It names neither its run nor its rank.
  void add_timer_file() { has_timer_files_ = true; }

  bool has_timer_files() const { return has_timer_files_; }

  /// Each is a sentence, if it applies.
  std::optional<std::string> mixed_runs() const;
  std::optional<std::string> missing_ranks() const;
  std::optional<std::string> exit_without_finalize() const;

  /// Where no launcher gave the job's size, the highest rank's number shows how large it must be.
  std::size_t least_job_size() const;
  /// A sentence that names the lowest missing rank, if the files show which that is.
  std::optional<std::string> ranks_without_profile() const;

 private:
  void add(const Measurements& profile, const std::vector<RankRow>& ranks, const Spread& seconds);
  /// 0 if no launcher said.
  std::size_t job_size() const {
    return job_sizes_.empty() ? 0 : static_cast<std::size_t>(*job_sizes_.begin());
  }

  bool has_timer_files_ = false;
  std::size_t profiled_ranks_ = 0;
  std::set<int> listed_ranks_;
  std::optional<int> repeated_rank_;
  bool has_exit_without_finalize_ = false;
  SomeRanks exited_;  ///< A merged profile does not say which of its ranks did.
  std::set<int> job_sizes_;
  double last_start_ = 0;
  double first_end_ = std::numeric_limits<double>::infinity();
};

/// Says where the ranks of an incomplete run stood. When a job hangs, most ranks wait in one place
/// for the few that are at fault, so ranks are grouped by their place, and the smallest group comes
/// first. Only ranks that crashed come before that.
std::string interruption_warning(const Summary& summary, const RunCheck& files);

}  // namespace kp
