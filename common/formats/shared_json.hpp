// The parts that a profile's file and the report's JSON have in common.
#pragma once

#include <nlohmann/json.hpp>

#include "formats/profile_json.hpp"
#include "model/arithmetic.hpp"
#include "model/job_profile.hpp"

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

inline nlohmann::ordered_json timing_items(const std::map<TimingMethod, SomeRanks>& timed) {
  auto items = nlohmann::ordered_json::array();
  for (const auto& [method, ranks] : timed)
    items.push_back(
        {{"timing", method_name(method)}, {"ranks", ranks.count}, {"rank", ranks.lowest}});
  return items;
}

inline nlohmann::ordered_json amount_json(const Amount& amount) {
  return std::visit([](auto number) { return nlohmann::ordered_json(number); }, rounded(amount));
}

inline nlohmann::ordered_json metric_item(const Metric& metric) {
  return {{"id", metric.id},
          {"title", metric.title},
          {"unit", metric.unit},
          {"merge", merge_names.at(static_cast<std::size_t>(metric.merge))}};
}

}  // namespace kp
