#include "autotuner/tile_limits.hpp"

#include <algorithm>
#include <set>
#include <string_view>

namespace kp::tuning {
namespace {

/// A block of this many threads can be launched however many registers its kernel takes.
constexpr std::int64_t safe_block = 256;
/// Such a block's shared memory holds a value of this size for each thread, with room to spare.
constexpr std::int64_t safe_reduced_bytes = 128;
constexpr std::int64_t warp = 32;
constexpr std::int64_t largest_grid_side = 65535;

void limit_to_host(TileLimits& limits, const detail::TileRequest& request) {
  limits.least_points = 16;
  limits.least_tiles = request.concurrency;
  for (std::size_t axis = 0; axis < limits.rank; ++axis) {
    // Kokkos takes a tile that is not smaller than the upper bound for the only one. If it is not,
    // because the range starts below 0, the last tile runs past the end. Tiles of 2 are spared.
    if (request.lower[axis] < 0) {
      limits.largest_sizes[axis] =
          std::min(limits.extents[axis], std::max<std::int64_t>(request.upper[axis] - 1, 2));
    }
  }
}

void limit_to_gpu(TileLimits& limits, const detail::TileRequest& request) {
  limits.is_gpu = 1;
  limits.most_tiles = std::min<std::int64_t>(limits.most_tiles, INT32_MAX);
  limits.most_points = std::min(limits.most_points, safe_block);
  if (request.reduced_bytes < 0 || request.reduced_bytes > safe_reduced_bytes) {
    std::int64_t default_points = 1;
    for (std::size_t axis = 0; axis < limits.rank; ++axis) default_points *= request.tile[axis];
    limits.most_points = std::min(limits.most_points, default_points);
  }
  if (request.reduced_bytes != 0) {  // A reduction rounds its block up to a power of two.
    std::int64_t block = 1;
    while (2 * block <= limits.most_points) block *= 2;
    limits.most_points = block;
  }
  limits.least_points = std::min(warp, limits.most_points);
  if (limits.rank < 3) return;

  // A block is at most 64 deep. Its depth is the last axis, or at rank 6 the last two. The first
  // are limited too where they are the slowest, in case Kokkos maps the axes by their speed.
  const std::size_t deep_axes = limits.rank == 6 ? 2 : 1;
  const std::int64_t depth = limits.rank == 6 ? 8 : 64;
  for (std::size_t axis = 0; axis < limits.rank; ++axis) {
    if (axis + deep_axes >= limits.rank ||
        (axis < deep_axes && request.first_index_is_fastest == 0)) {
      limits.largest_sizes[axis] = std::min(limits.largest_sizes[axis], depth);
    }
  }
}

}  // namespace

std::optional<TileLimits> TileLimits::of(const detail::TileRequest& request) {
  TileLimits limits;
  limits.rank = static_cast<std::size_t>(request.rank);
  if (limits.rank > limits.extents.size()) return std::nullopt;
  for (std::size_t axis = 0; axis < limits.rank; ++axis) {
    // The indices in the overhang of a last tile must not wrap around.
    if (request.upper[axis] > request.largest_index - safe_block) return std::nullopt;
    limits.extents[axis] = request.upper[axis] - request.lower[axis];
    if (limits.extents[axis] <= 0) return std::nullopt;
  }
  limits.default_tile = request.tile;
  limits.largest_sizes = limits.extents;
  limits.most_points = std::min(request.largest_tile, request.largest_index);
  limits.most_tiles = request.largest_index;

  const std::string_view name = request.back_end;
  if (name == "Serial" || name == "OpenMP" || name == "Threads") {
    limit_to_host(limits, request);
  } else if (name == "Cuda" || name == "HIP" || name == "SYCL") {
    limit_to_gpu(limits, request);
  } else {
    return std::nullopt;
  }
  return limits;
}

std::vector<std::int64_t> TileLimits::sizes(std::size_t axis) const {
  const std::int64_t largest = std::min(largest_sizes[axis], most_points);
  std::set<std::int64_t> all{default_tile[axis]};
  for (std::int64_t size = 1; size <= largest; size *= 2) all.insert(size);
  if (extents[axis] <= largest) all.insert(extents[axis]);
  return {all.begin(), all.end()};
}

bool TileLimits::allows(const Indices& tile) const {
  if (tile == default_tile) return true;
  // As doubles, since these products can overflow an integer.
  double points = 1;
  double tiles = 1;
  double previous_count = 1;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    const std::int64_t count = (extents[axis] - 1) / tile[axis] + 1;
    // From rank 4, two axes share a side of the grid, and Kokkos repeats tiles if that overflows.
    const double side = static_cast<double>(count) * previous_count;
    if (is_gpu != 0 && rank >= 4 && side > largest_grid_side) return false;
    previous_count = static_cast<double>(count);
    points *= static_cast<double>(tile[axis]);
    tiles *= static_cast<double>(count);
  }
  return points >= static_cast<double>(least_points) &&
         points <= static_cast<double>(most_points) && tiles >= static_cast<double>(least_tiles) &&
         tiles <= static_cast<double>(most_tiles);
}

Space TileLimits::space() const {
  Space result;
  std::vector<std::vector<std::int64_t>> values;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    const std::vector<std::int64_t>& all = values.emplace_back(sizes(axis));
    result.axes.push_back({all.size(), true});
    result.start.push_back(static_cast<std::size_t>(
        std::find(all.begin(), all.end(), default_tile[axis]) - all.begin()));
  }
  result.allows = [limits = *this, values](const Point& point) {
    Indices tile{};
    for (std::size_t axis = 0; axis < point.size(); ++axis) tile[axis] = values[axis][point[axis]];
    return limits.allows(tile);
  };
  return result;
}

}  // namespace kp::tuning
