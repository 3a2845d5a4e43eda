#pragma once

#include <functional>

#include "core/merging/merging_reporter.hpp"
#include "formats/profile_json.hpp"
#include "kp/output.hpp"
#include "model/profile_sum.hpp"

namespace kp {

/// Ranks pass each other the text of merged profiles.
class MergedProfile : public RankSum {
 public:
  /// Gets the whole job's profile, and returns whether it could be saved.
  using Save = std::function<bool(const JobProfile&)>;

  /// Even this rank's own goes through its text, so that it counts just as its file would.
  MergedProfile(const Profile& own, Save save) : save_(std::move(save)) {
    sum_.add(from_profile_json(to_profile_json(own)).value(), process_name());
  }

  void add(const std::string& message) override {
    sum_.add(from_profile_json<JobProfile>(message).value());
  }
  std::string message() override { return to_profile_json(finish()); }
  bool report() override { return save_(finish()); }

 private:
  JobProfile finish() {
    JobProfile job = std::move(sum_).finish();
    job.shorten_list();
    return job;
  }

  ProfileSum sum_;
  Save save_;
};

}  // namespace kp
