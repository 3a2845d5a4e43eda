// The parts that a profile's file and the report's JSON have in common.
#pragma once

#include <nlohmann/json.hpp>

#include "formats/profile_json.hpp"
#include "model/arithmetic.hpp"
#include "model/job_profile.hpp"

namespace kp {

template <class Rows, class Convert>
nlohmann::ordered_json array_of(const Rows& rows, Convert convert) {
  auto array = nlohmann::ordered_json::array();
  for (const auto& row : rows) array.push_back(convert(row));
  return array;
}

inline nlohmann::ordered_json gpu_items(const DeviceUse& use) {
  const auto stream_item = [](const auto& stream) -> nlohmann::ordered_json {
    return {{"stream", stream.first},
            {"operations", stream.second.operations},
            {"seconds", to_nanoseconds(stream.second.seconds)}};
  };
  return array_of(use.gpus, [&](const auto& gpu) -> nlohmann::ordered_json {
    return {{"gpu", gpu.first},
            {"ranks", gpu.second.ranks},
            {"busy_seconds", to_nanoseconds(gpu.second.busy_seconds)},
            {"streams", array_of(gpu.second.streams, stream_item)}};
  });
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

inline nlohmann::ordered_json timeline_json(const MemorySpace& space) {
  return array_of(space.timeline, [](const MemoryPoint& point) {
    return nlohmann::ordered_json::array({to_nanoseconds(point.seconds), point.bytes});
  });
}

inline nlohmann::ordered_json dual_view_item(
    const std::pair<const std::string, DualViewUse>& entry) {
  const auto& [name, use] = entry;
  return {{"name", name},
          {"syncs_to_device", use.syncs_to_device},
          {"syncs_to_host", use.syncs_to_host},
          {"modifications", use.modifications}};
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
