// A GPU kernel's time does not say why it is slow. How it was launched often does: too few blocks
// leave multiprocessors idle, and small blocks leave each of them mostly idle.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "model/rare_list.hpp"

namespace kp {

/// What keeps more blocks from running on a multiprocessor at once.
enum class OccupancyLimit : std::uint8_t { unknown, threads, blocks, registers, shared_memory };

constexpr std::string_view limit_name(OccupancyLimit limit) {
  constexpr std::array<std::string_view, 5> names{"unknown", "threads", "blocks", "registers",
                                                  "shared memory"};
  return names.at(static_cast<std::size_t>(limit));
}

struct LaunchShape {
  using Extents = std::array<std::uint32_t, 3>;

  Extents grid{};
  Extents block{};
  std::uint32_t registers = 0;     ///< Of a thread.
  std::uint32_t shared_bytes = 0;  ///< Of a block.
  std::uint32_t local_bytes = 0;   ///< Of a thread.
  std::uint32_t tile_points = 0;   ///< Of an `MDRangePolicy`'s tile. Else 0, and also if unknown.

  // These are 0 if the GPU's limits are unknown.
  std::uint32_t multiprocessors = 0;
  std::uint32_t resident_blocks = 0;  ///< As many as fit one multiprocessor.
  double occupancy = 0;               ///< Their share of the warps that it can hold.
  OccupancyLimit limit = OccupancyLimit::unknown;

  static double product(const Extents& extents) {
    return static_cast<double>(extents[0]) * extents[1] * extents[2];
  }
  double blocks() const { return product(grid); }
  double block_threads() const { return product(block); }
};

/// Launches that differ only in their grids, and in those by less than a factor of two.
struct LaunchGroup {
  LaunchShape shape;  ///< With the largest grid.
  std::uint64_t launches = 0;
  double seconds = 0;
  double blocks = 0;  ///< Of all launches together.

  double mean_blocks() const;
  /// How many times the mean launch fills the GPU.
  double waves() const;
};

class LaunchShapes {
 public:
  /// Does nothing if that would make more than `most_groups`.
  void add(const LaunchGroup& group, std::size_t most_groups = SIZE_MAX);
  LaunchShapes& operator+=(const LaunchShapes& other);
  void round();
  /// Multiplies the launches, and all that adds up over them.
  void scale(double factor);

  /// In an order that does not depend on that of adding.
  const std::vector<LaunchGroup>& all() const { return groups_.read(); }
  std::vector<LaunchGroup> longest_first() const;

 private:
  RareList<LaunchGroup> groups_;
};

}  // namespace kp
