// The GPUs' totals, which a profile and a report's JSON give alike.
#pragma once

#include <nlohmann/json.hpp>

#include "model/arithmetic.hpp"
#include "model/device_use.hpp"

namespace kp {

inline nlohmann::ordered_json gpu_items(const DeviceUse& use) {
  auto gpus = nlohmann::ordered_json::array();
  for (const auto& [number, gpu] : use.gpus) {
    auto streams = nlohmann::ordered_json::array();
    for (const auto& [id, stream] : gpu.streams) {
      streams.push_back({{"stream", id},
                         {"operations", stream.operations},
                         {"seconds", to_nanoseconds(stream.seconds)}});
    }
    gpus.push_back({{"gpu", number},
                    {"ranks", gpu.ranks},
                    {"busy_seconds", to_nanoseconds(gpu.busy_seconds)},
                    {"streams", streams}});
  }
  return gpus;
}

}  // namespace kp
