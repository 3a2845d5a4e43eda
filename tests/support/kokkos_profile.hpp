#pragma once

#include "formats/profile_json.hpp"

namespace kp::test {

/// A profile without the host's leaves, which come and go with the samples and the machine's load.
inline Profile profile_of_kokkos(std::string_view text) {
  Profile profile = from_profile_json(text).value();
  while (is_host_leaf(profile.tree.back().kind)) profile.tree.pop_back();
  return profile;
}

}  // namespace kp::test
