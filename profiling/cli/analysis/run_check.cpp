#include "cli/analysis/run_check.hpp"

#include <algorithm>

#include "base/text/units.hpp"

namespace kp {
namespace {

std::string lowest_and_more(const SomeRanks& ranks) {
  const std::string lowest = "Rank " + std::to_string(ranks.lowest);
  return ranks.count > 1 ? lowest + " and " + count_text(ranks.count - 1) + " more" : lowest;
}

}  // namespace

void RunCheck::add(const Measurements& profile, const std::vector<RankRow>& ranks,
                   const Spread& seconds) {
  const RunInfo& run = profile.run;
  profiled_ranks_ += seconds.ranks;
  for (const RankRow& row : ranks) {
    if (!listed_ranks_.insert(row.rank).second && !repeated_rank_) repeated_rank_ = row.rank;
  }
  job_sizes_.insert(run.job_ranks);
  last_start_ = std::max(last_start_, run.started);
  if (profile.complete) first_end_ = std::min(first_end_, run.started + seconds.max);
  if (profile.complete && !run.finalized) {
    has_exit_without_finalize_ = true;
    if (seconds.ranks == 1) exited_ += {1, run.rank};
  }
}

// Command lines prove nothing, since the ranks of one job may run different programs.
std::optional<std::string> RunCheck::mixed_runs() const {
  constexpr double slack_seconds = 600;  // For slow starts, and for the nodes' clocks.
  std::string sign;
  if (repeated_rank_) {
    sign = "more than one is rank " + std::to_string(*repeated_rank_);
  } else if (job_sizes_.size() > 1) {
    sign = "their jobs had different numbers of ranks";
  } else if (job_size() > 0 && profiled_ranks_ > job_size()) {
    sign = "they hold more ranks than the job had";
  } else if (last_start_ > first_end_ + slack_seconds) {
    sign = "one started long after another had ended";
  } else if (has_timer_files_ && profiled_ranks_ > 0) {
    sign = "some are profiles and some timer files";
  } else {
    return std::nullopt;
  }
  return "These files mix different runs: " + sign + ". Each still counts as one rank.";
}

std::size_t RunCheck::least_job_size() const {
  if (job_size() > 0 || listed_ranks_.empty()) return job_size();
  return static_cast<std::size_t>(*listed_ranks_.rbegin()) + 1;
}

std::optional<std::string> RunCheck::missing_ranks() const {
  if (mixed_runs() || least_job_size() <= profiled_ranks_) return std::nullopt;
  return "This covers " + std::to_string(profiled_ranks_) + " of the job's " +
         std::to_string(least_job_size()) + (job_size() > 0 ? "" : " or more") + " ranks.";
}

// Nothing shows why a profile is missing. Such a rank may have ended the job, but the launcher may
// as well have killed it before it could save, so it is not blamed.
std::optional<std::string> RunCheck::ranks_without_profile() const {
  if (!missing_ranks() || listed_ranks_.size() != profiled_ranks_) return std::nullopt;
  SomeRanks missing{least_job_size() - profiled_ranks_, 0};
  while (listed_ranks_.count(missing.lowest) > 0) ++missing.lowest;
  return lowest_and_more(missing) + " left no profile.";
}

std::optional<std::string> RunCheck::exit_without_finalize() const {
  if (!has_exit_without_finalize_) return std::nullopt;
  std::string who = exited_.count > 0 ? lowest_and_more(exited_) : "A rank";
  if (std::max(least_job_size(), profiled_ranks_) == 1) who = "The program";
  return who + " exited without Kokkos::finalize, so the run may have stopped early.";
}

}  // namespace kp
