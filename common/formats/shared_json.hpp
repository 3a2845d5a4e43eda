// The parts that a profile's file and the report's JSON have in common.
#pragma once

#include <nlohmann/json.hpp>

#include "formats/profile_json.hpp"
#include "model/arithmetic.hpp"
#include "model/job_profile.hpp"

namespace kp {

using JsonValue = nlohmann::ordered_json;

template <class Rows, class Convert>
JsonValue array_of(const Rows& rows, Convert convert) {
  auto array = JsonValue::array();
  for (const auto& row : rows) array.push_back(convert(row));
  return array;
}

inline JsonValue gpu_items(const DeviceUse& use) {
  const auto stream_item = [](const auto& stream) -> JsonValue {
    return {{"stream", stream.first},
            {"operations", stream.second.operations},
            {"seconds", to_nanoseconds(stream.second.seconds)}};
  };
  return array_of(use.gpus, [&](const auto& gpu) -> JsonValue {
    return {{"gpu", gpu.first},
            {"ranks", gpu.second.ranks},
            {"busy_seconds", to_nanoseconds(gpu.second.busy_seconds)},
            {"streams", array_of(gpu.second.streams, stream_item)}};
  });
}

inline JsonValue gpu_estimates_json(const Measurements& profile) {
  return {{"bursts", profile.gpu_bursts.count},
          {"burst_seconds", to_nanoseconds(profile.gpu_bursts.seconds)},
          {"run_seconds", to_nanoseconds(profile.gpu_bursts.run_seconds)},
          {"busy_margin_seconds", to_nanoseconds(profile.devices.busy_margin_seconds)}};
}

inline JsonValue interruption_json(const Interruption& interruption) {
  const auto open = array_of(interruption.open, [](const OpenWork& work) -> JsonValue {
    return {{"thread", work.thread},
            {"kind", kind_name(work.kind)},
            {"name", work.name},
            {"seconds", work.seconds}};
  });
  return {{"cause", interruption.cause}, {"open", open}};
}

inline JsonValue timing_items(const std::map<TimingMethod, SomeRanks>& timed) {
  auto items = JsonValue::array();
  for (const auto& [method, ranks] : timed)
    items.push_back(
        {{"timing", method_name(method)}, {"ranks", ranks.count}, {"rank", ranks.lowest}});
  return items;
}

inline JsonValue timeline_json(const MemorySpace& space) {
  return array_of(space.timeline, [](const MemoryPoint& point) {
    return JsonValue::array({to_nanoseconds(point.seconds), point.bytes});
  });
}

inline JsonValue dual_view_item(const std::pair<const std::string, DualViewUse>& entry) {
  const auto& [name, use] = entry;
  return {{"name", name},
          {"syncs_to_device", use.syncs_to_device},
          {"syncs_to_host", use.syncs_to_host},
          {"modifications", use.modifications}};
}

inline JsonValue amount_json(const Amount& amount) {
  return std::visit([](auto number) { return JsonValue(number); }, rounded(amount));
}

inline JsonValue metric_item(const Metric& metric) {
  return {{"id", metric.id},
          {"title", metric.title},
          {"unit", metric.unit},
          {"merge", merge_names.at(static_cast<std::size_t>(metric.merge))}};
}

}  // namespace kp
