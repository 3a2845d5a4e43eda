#pragma once

#include <map>

#include "formats/profile_json.hpp"

namespace kp::test {

/// A profile without the host's leaves, which come and go with the samples and the machine's load.
inline Profile profile_of_kokkos(std::string_view text) {
  Profile profile = from_profile_json(text).value();
  while (is_host_leaf(profile.tree.back().kind)) profile.tree.pop_back();
  return profile;
}

/// All of a profile's call tree that does not depend on the clock, by call path.
inline std::map<std::string, std::uint64_t> counts_in(const Profile& profile) {
  std::map<std::string, std::uint64_t> counts;
  std::vector<std::string> paths(profile.tree.size());
  for (std::size_t index = 1; index < paths.size(); ++index) {
    const CallNode& node = profile.tree[index];
    const std::string& path = paths[index] = paths[node.parent] + '/' + node.label + " [" +
                                             std::string(kind_name(node.kind)) + ", " +
                                             std::to_string(static_cast<int>(node.waste)) + ']';
    counts[path] += node.timing.calls;
    for (const auto bucket : node.timing.durations.buckets())
      counts[path + " in the histogram"] += bucket.calls;
  }
  for (const RepairNote& repair : profile.repairs) counts[repair.id] = repair.count;
  return counts;
}

}  // namespace kp::test
