#pragma once

#include <memory>
#include <string>

#include "core/roles.hpp"

namespace kp {

/// One tool's figures for a growing set of ranks.
class KP_API RankSum {
 public:
  virtual ~RankSum();

  /// Takes in the `message` of other ranks' sum.
  virtual void add(const std::string& message) = 0;
  /// One of these two is called, once and last. A message is never empty.
  virtual std::string message() = 0;
  /// On rank 0, with all ranks added. If it returns false, each rank reports on its own.
  virtual bool report() = 0;
};

/// A reporter that can give one report for a whole MPI job. Its `report` is then called only if
/// that fails, or if this rank goes on to do much work after it.
class KP_API MergingReporter : public Reporter {
 public:
  ~MergingReporter() override;

  /// `KOKKOS_TOOLS_MERGE` overrides this.
  virtual bool merges_by_default() const = 0;

  /// Kokkos has ended with this profile, and the merge has yet to come.
  virtual void await_merge(const Profile& /*profile*/) {}
  /// A sum that holds only this rank.
  virtual std::unique_ptr<RankSum> start_sum(const Profile& profile) = 0;
  /// Rank 0 has reported for this rank too.
  virtual void notice_merge() {}
};

}  // namespace kp
