// What a report says of the ranks whose profiles are not complete.
#pragma once

#include <string>
#include <vector>

#include "model/profile.hpp"

namespace kp {

struct LiveView {
  std::string space;
  ViewBytes view;
};

struct InterruptedRank {
  static constexpr std::size_t most_views = 10;

  InterruptedRank(const Measurements& profile, const std::vector<MemorySpace>& memory);

  int rank = 0;
  double seconds = 0;
  Interruption interruption;
  std::vector<LiveView> largest_views;  ///< Of those that were live; largest first.
  std::size_t live_names = 0;           ///< Of all that were live, like the next.
  std::uint64_t live_bytes = 0;
};

}  // namespace kp
