#pragma once

#include <string>
#include <vector>

#include "model/profile.hpp"

namespace kp {

/// One visible row of a time tree. Rows come depth first, and siblings longest first.
struct TimeTreeRow {
  std::size_t depth = 0;
  bool last_sibling = false;  ///< Counting the hidden ones too.
  Kind kind = Kind::region;
  std::string name;
  std::uint64_t calls = 0;
  double seconds = 0;
  double percent_of_run = 0;
  double percent_in_kokkos = 0;  ///< In kernels and copies.
  double percent_imbalance = 0;
  double percent_outside_children = 0;
  double kernels_per_second = 0;
};

/// Space-time-stack's view of a profile: the call tree without fences, under display names.
/// Both trees hide a row, and all below it, that has under `threshold` percent of the run.
class TimeTrees {
 public:
  explicit TimeTrees(const Profile& profile);

  /// Callers above their callees, with inclusive times.
  std::vector<TimeTreeRow> top_down(double threshold) const;

  /// Each span's own time and calls, broken down by its callers.
  std::vector<TimeTreeRow> bottom_up(double threshold) const;

  /// `frame/frame/label`, for an allocation of the profile.
  std::string path_of(const Allocation& allocation) const;

 private:
  struct Sums {
    double children_seconds = 0;
    double kokkos_seconds = 0;
    std::uint64_t launches = 0;
  };

  /// The own time of `callee`, on its way up to the root. It has come as far as `caller`.
  struct Share {
    std::size_t callee;
    std::size_t caller;
  };

  void add_callees(std::size_t caller, std::size_t depth, double threshold,
                   std::vector<TimeTreeRow>& rows) const;
  void add_callers(const std::vector<Share>& shares, std::size_t depth, double threshold,
                   std::vector<TimeTreeRow>& rows) const;

  CallTree tree_;
  std::vector<std::size_t> node_of_profile_node_;
  std::vector<std::vector<std::size_t>> children_;
  std::vector<Sums> sums_;
};

}  // namespace kp
