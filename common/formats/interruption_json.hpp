// The part of a profile, and of a report, that tells of a run that had not ended.
#pragma once

#include <nlohmann/json.hpp>

#include "model/profile.hpp"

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

}  // namespace kp
