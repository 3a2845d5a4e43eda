#include "model/analysis/run_check.hpp"

#include <algorithm>

namespace kp {

void RunCheck::add(const Profile& profile) {
  const RunInfo& run = profile.run;
  const MergedRanks& ranks = profile.merged.value();
  profiled_ranks_ += ranks.count();
  for (const RankRow& row : ranks.listed) {
    if (!listed_ranks_.insert(row.rank).second && !repeated_rank_) repeated_rank_ = row.rank;
  }
  job_sizes_.insert(run.job_ranks);
  last_start_ = std::max(last_start_, run.started);
  if (profile.complete) first_end_ = std::min(first_end_, run.started + ranks.run.max);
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

std::optional<std::string> RunCheck::missing_ranks() const {
  if (profiled_ranks_ == 0 || mixed_runs() || job_size() <= profiled_ranks_) {
    return std::nullopt;
  }
  return "This covers " + std::to_string(profiled_ranks_) + " of the job's " +
         std::to_string(job_size()) + " ranks.";
}

}  // namespace kp
