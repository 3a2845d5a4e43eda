#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/job_profile.hpp"

namespace kp {

/// A node's figures. The first two are the highest rank's, and the others sums over the ranks.
struct TreeTimes {
  std::uint64_t calls = 0;
  double slowest_seconds = 0;
  double seconds = 0;
  double kokkos_seconds = 0;  ///< In kernels and copies.
  double seconds_outside_children = 0;
  std::uint64_t launches = 0;

  TreeTimes& operator+=(const TreeTimes& other);
};

struct TimeNode {
  std::size_t parent = 0;
  Kind kind = Kind::region;
  std::string name;  ///< Empty for the run, which in a bottom-up tree is also everyone's caller.
  TreeTimes times;
};

/// Node 0 is the root. A parent comes before its children.
using TimeTree = std::vector<TimeNode>;

/// A family of memory spaces, on the rank where its peak was highest.
struct FamilyPeak {
  int rank = 0;
  std::uint64_t bytes = 0;
  /// `frame/frame/label` and bytes, of the live allocations with 0.1% or more. Largest first.
  std::vector<std::pair<std::string, std::uint64_t>> allocations;
};

/// Space-time-stack's view of one rank or many: the call tree without fences, under display names.
struct TimeTrees {
  /// For a report of this process alone, which shows no row under `threshold` percent of the run.
  static TimeTrees of_process(const Profile& profile, double threshold);
  /// To be added to other ranks'.
  static TimeTrees of_rank(const Profile& profile);

  TimeTrees& operator+=(const TimeTrees& other);

  bool is_of_ranks = false;
  Spread process_kb;   ///< The peaks of physical memory.
  TimeTree top_down;   ///< Callers above their callees, with inclusive times. The root is the run.
  TimeTree bottom_up;  ///< Each span's own time and calls, broken down by its callers.
  /// How many levels of `bottom_up` are right. All of them can take nodes times depth.
  std::size_t bottom_up_levels = all_levels;
  std::map<std::string, FamilyPeak> memory;

  static constexpr std::size_t all_levels = SIZE_MAX;
};

/// Time trees on their way from one rank to another. Such a message is never stored.
std::string to_stack_message(const TimeTrees& trees);

/// Throws if the message is cut short.
TimeTrees from_stack_message(const std::string& message);

}  // namespace kp
