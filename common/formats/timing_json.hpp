// The part of a merged profile, and of a report, that tells how each rank was timed.
#pragma once

#include <nlohmann/json.hpp>

#include "model/job_profile.hpp"

namespace kp {

inline nlohmann::ordered_json timing_items(const std::map<TimingMethod, SomeRanks>& timed) {
  auto items = nlohmann::ordered_json::array();
  for (const auto& [method, ranks] : timed)
    items.push_back(
        {{"timing", method_name(method)}, {"ranks", ranks.count}, {"rank", ranks.lowest}});
  return items;
}

}  // namespace kp
