#include "cli/analysis/interrupted_ranks.hpp"

#include <algorithm>

namespace kp {

InterruptedRank::InterruptedRank(const Measurements& profile,
                                 const std::vector<MemorySpace>& memory)
    : rank(profile.run.rank), seconds(profile.seconds), interruption(profile.interruption) {
  std::vector<LiveView> views;
  for (const MemorySpace& space : memory) {
    for (const ViewBytes& view : space.leaked) {
      views.push_back({space.name, view});
      live_bytes += view.bytes;
    }
  }
  live_names = views.size();
  std::stable_sort(views.begin(), views.end(), [](const LiveView& a, const LiveView& b) {
    return a.view.bytes > b.view.bytes;
  });
  views.resize(std::min(most_views, views.size()));
  largest_views.assign(views.begin(), views.end());
}

}  // namespace kp
