#pragma once

#include <limits>
#include <optional>
#include <set>
#include <string>

#include "model/profile.hpp"

namespace kp {

/// Tells whether profiles are all the ranks of one run.
class RunCheck {
 public:
  void add(const Profile& profile);

  bool has_distinct_ranks() const { return !repeated_rank_; }

  /// Each is a sentence, if it applies.
  std::optional<std::string> mixed_runs() const;
  std::optional<std::string> missing_ranks() const;

 private:
  std::set<int> ranks_;
  std::optional<int> repeated_rank_;
  std::set<int> job_sizes_;
  double last_start_ = 0;
  double first_end_ = std::numeric_limits<double>::infinity();
};

}  // namespace kp
