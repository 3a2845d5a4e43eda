#include "formats/hardware_json.hpp"

namespace kp {

JsonValue hardware_json(const Hardware& hardware) {
  const auto gpu_item = [](const auto& entry) -> JsonValue {
    const GpuModel& gpu = entry.second;
    return {{"name", entry.first},
            {"architecture", gpu.architecture},
            {"multiprocessors", gpu.multiprocessors},
            {"threads", gpu.threads},
            {"blocks", gpu.blocks},
            {"registers", gpu.registers},
            {"shared_bytes", gpu.shared_bytes},
            {"memory_bytes", gpu.memory_bytes},
            {"memory_bytes_per_second", gpu.memory_bytes_per_second}};
  };
  return {{"threads", hardware.threads},
          {"cores", hardware.cores},
          {"gpus", array_of(hardware.gpus, gpu_item)}};
}

JsonValue launch_group_json(const LaunchGroup& group) {
  const LaunchShape& shape = group.shape;
  return {{"launches", group.launches},
          {"seconds", to_nanoseconds(group.seconds)},
          {"blocks", group.blocks},
          {"grid", shape.grid},
          {"block", shape.block},
          {"registers", shape.registers},
          {"shared_bytes", shape.shared_bytes},
          {"local_bytes", shape.local_bytes},
          {"tile_points", shape.tile_points},
          {"multiprocessors", shape.multiprocessors},
          {"resident_blocks", shape.resident_blocks},
          {"occupancy", shape.occupancy},
          {"limited_by", limit_name(shape.limit)}};
}

namespace json_input {
namespace {

std::uint32_t small_count_at(const Json& object, const char* key) {
  return count_as<std::uint32_t>(object, key);
}

LaunchShape::Extents extents_at(const Json& object, const char* key) {
  LaunchShape::Extents extents{};
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    const std::uint64_t extent = count_in(array_at(object, key).at(axis), key);
    check(extent <= UINT32_MAX, key, "a possible size");
    extents.at(axis) = static_cast<std::uint32_t>(extent);
  }
  return extents;
}

/// A later release may know of more limits.
OccupancyLimit limit_named(std::string_view name) {
  for (const auto limit : {OccupancyLimit::threads, OccupancyLimit::blocks,
                           OccupancyLimit::registers, OccupancyLimit::shared_memory}) {
    if (limit_name(limit) == name) return limit;
  }
  return OccupancyLimit::unknown;
}

}  // namespace

Hardware read_hardware(const Json& document) {
  const Json* item = document.find("hardware");
  if (item == nullptr) return {};
  Hardware hardware{small_count_at(*item, "threads"), small_count_at(*item, "cores"), {}};
  for (const Json& gpu : array_at(*item, "gpus")) {
    hardware.gpus[text_at(gpu, "name")] = {
        text_at(gpu, "architecture"),     small_count_at(gpu, "multiprocessors"),
        small_count_at(gpu, "threads"),   small_count_at(gpu, "blocks"),
        small_count_at(gpu, "registers"), small_count_at(gpu, "shared_bytes"),
        count_at(gpu, "memory_bytes"),    count_at(gpu, "memory_bytes_per_second")};
  }
  return hardware;
}

LaunchShapes read_launch_shapes(const Json& node) {
  constexpr double most_blocks = 1e40;
  LaunchShapes shapes;
  if (!node.contains("launch_shapes")) return shapes;
  for (const Json& item : array_at(node, "launch_shapes")) {
    shapes.add(
        {{extents_at(item, "grid"), extents_at(item, "block"), small_count_at(item, "registers"),
          small_count_at(item, "shared_bytes"), small_count_at(item, "local_bytes"),
          small_count_at(item, "tile_points"), small_count_at(item, "multiprocessors"),
          small_count_at(item, "resident_blocks"), number_in(item.at("occupancy"), "occupancy", 1),
          limit_named(text_at(item, "limited_by"))},
         calls_at(item, "launches"),
         seconds_at(item, "seconds"),
         number_in(item.at("blocks"), "blocks", most_blocks)});
  }
  return shapes;
}

}  // namespace json_input
}  // namespace kp
