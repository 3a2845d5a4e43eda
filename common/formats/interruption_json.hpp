// The part of a profile, and of a report, that tells of a run that had not ended.
#pragma once

#include <nlohmann/json.hpp>

#include "model/interrupted_ranks.hpp"

namespace kp {

inline nlohmann::ordered_json interruption_json(const Interruption& interruption) {
  auto open = nlohmann::ordered_json::array();
  for (const OpenWork& work : interruption.open) {
    open.push_back({{"thread", work.thread},
                    {"kind", kind_name(work.kind)},
                    {"name", work.name},
                    {"seconds", work.seconds}});
  }
  return {{"cause", interruption.cause}, {"open", open}};
}

inline nlohmann::ordered_json interrupted_rank_json(const InterruptedRank& rank) {
  nlohmann::ordered_json item{{"rank", rank.rank}, {"seconds", rank.seconds}};
  item.update(interruption_json(rank.interruption));
  item["live_bytes"] = rank.live_bytes;
  auto& views = item["live_views"] = nlohmann::ordered_json::array();
  for (const auto& [space, view] : rank.largest_views) {
    views.push_back({{"name", view.name},
                     {"space", space},
                     {"bytes", view.bytes},
                     {"allocations", view.allocations}});
  }
  return item;
}

}  // namespace kp
