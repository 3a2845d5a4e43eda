#include "cli/analysis/hardware_text.hpp"

#include "base/text/format.hpp"
#include "base/text/units.hpp"

namespace kp {
namespace {

/// Such as `64x4`.
std::string extents_text(const LaunchShape::Extents& extents) {
  std::string text = std::to_string(extents[0]);
  if (extents[1] > 1 || extents[2] > 1) text += 'x' + std::to_string(extents[1]);
  return extents[2] > 1 ? text + 'x' + std::to_string(extents[2]) : text;
}

}  // namespace

std::string hardware_text(const Hardware& hardware) {
  std::string text;
  if (hardware.threads > 1)
    text = counted(hardware.threads, "thread") + " on " + counted(hardware.cores, "core");
  for (const auto& [name, gpu] : hardware.gpus)
    text += (text.empty() ? "" : ", ") + name + " with " +
            counted(gpu.multiprocessors, "multiprocessor");
  return text;
}

ShapeTexts::ShapeTexts(const LaunchGroup& group)
    : grid(extents_text(group.shape.grid)),
      block(extents_text(group.shape.block)),
      registers(count_text(group.shape.registers)) {
  const LaunchShape& shape = group.shape;
  if (shape.tile_points > 0) tile = count_text(shape.tile_points);
  if (shape.shared_bytes > 0) shared = bytes_text(std::uint64_t{shape.shared_bytes});
  if (shape.local_bytes > 0) local = bytes_text(std::uint64_t{shape.local_bytes});
  if (shape.resident_blocks == 0) return;
  waves = formatted("{:.2f}", group.waves());
  occupancy = formatted("{:.1f}%", 100 * shape.occupancy);
  limit = limit_name(shape.limit);
}

}  // namespace kp
