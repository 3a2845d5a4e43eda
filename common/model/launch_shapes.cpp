#include "model/launch_shapes.hpp"

#include <algorithm>
#include <tuple>

#include "model/arithmetic.hpp"

namespace kp {
namespace {

auto group_key(const LaunchShape& shape) {
  return std::tuple(shape.block, shape.registers, shape.shared_bytes, shape.local_bytes,
                    shape.tile_points, shape.multiprocessors, shape.resident_blocks,
                    shape.occupancy, shape.limit, std::ilogb(std::max(1.0, shape.blocks())));
}

}  // namespace

double LaunchGroup::mean_blocks() const { return ratio(blocks, static_cast<double>(launches)); }

double LaunchGroup::waves() const {
  return ratio(mean_blocks(), static_cast<double>(shape.multiprocessors) * shape.resident_blocks);
}

void LaunchShapes::add(const LaunchGroup& group, std::size_t most_groups) {
  std::vector<LaunchGroup>& groups = groups_.write();
  const auto key = group_key(group.shape);
  const auto place = std::partition_point(groups.begin(), groups.end(), [&](const auto& known) {
    return group_key(known.shape) < key;
  });
  if (place == groups.end() || group_key(place->shape) != key) {
    if (groups.size() < most_groups) groups.insert(place, group);
    return;
  }
  if (std::pair(group.shape.blocks(), group.shape.grid) >
      std::pair(place->shape.blocks(), place->shape.grid))
    place->shape.grid = group.shape.grid;
  place->launches += group.launches;
  place->seconds += group.seconds;
  place->blocks += group.blocks;
}

LaunchShapes& LaunchShapes::operator+=(const LaunchShapes& other) {
  for (const LaunchGroup& group : other.all()) add(group);
  return *this;
}

void LaunchShapes::round() {
  if (all().empty()) return;
  for (LaunchGroup& group : groups_.write()) group.seconds = to_nanoseconds(group.seconds);
}

void LaunchShapes::scale(double factor) {
  if (all().empty()) return;
  for (LaunchGroup& group : groups_.write()) {
    const double blocks = group.mean_blocks();
    group.launches = scaled_count(group.launches, factor);
    group.seconds *= factor;
    group.blocks = blocks * static_cast<double>(group.launches);
  }
}

std::vector<LaunchGroup> LaunchShapes::longest_first() const {
  std::vector<LaunchGroup> sorted = all();
  std::stable_sort(sorted.begin(), sorted.end(),
                   [](const auto& a, const auto& b) { return a.seconds > b.seconds; });
  return sorted;
}

}  // namespace kp
