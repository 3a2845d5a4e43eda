// Kokkos tells a tool nothing of a kernel's policy, and on a GPU a reduction over an MDRangePolicy
// is launched alike whatever its tile. But the kernel's argument holds a copy of the policy, whose
// members check each other, so the policy can be found there with no knowledge of the functor.
#pragma once

#include <cstdint>
#include <cstring>

namespace kp {

enum class MdRangeKernel : std::uint8_t { none, parallel_for, parallel_reduce };

/// By the mangled name of a GPU kernel. In a `parallel_for`, a block is one tile.
inline MdRangeKernel md_range_kernel(const char* symbol) {
  if (std::strstr(symbol, "13MDRangePolicy") == nullptr) return MdRangeKernel::none;
  if (std::strstr(symbol, "14ParallelReduce") != nullptr) return MdRangeKernel::parallel_reduce;
  return std::strstr(symbol, "11ParallelFor") != nullptr ? MdRangeKernel::parallel_for
                                                         : MdRangeKernel::none;
}

/// The points in a tile, if `words` start with a policy of that rank, and else 0. From 3.7 to 5.2
/// it has four arrays: the lower and upper bounds, the tile, and the number of tiles.
[[gnu::no_sanitize_address]] inline std::uint32_t tile_points_at(const std::int64_t* words,
                                                                 std::size_t rank) {
  constexpr std::int64_t most_points = 1024;
  constexpr std::int64_t farthest = std::int64_t{1} << 40;
  std::int64_t points = 1;
  std::uint64_t all_tiles = 1;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    const std::int64_t lower = words[axis];
    const std::int64_t upper = words[rank + axis];
    const std::int64_t tile = words[2 * rank + axis];
    const std::int64_t tiles = words[3 * rank + axis];
    if (tile < 1 || tile > most_points / points || lower < -farthest || upper > farthest ||
        upper <= lower || tiles != (upper - lower + tile - 1) / tile)
      return 0;
    points *= tile;
    all_tiles *= static_cast<std::uint64_t>(tiles);
  }
  // Their product follows, in 32 or 64 bits.
  const bool has_product =
      static_cast<std::uint32_t>(words[4 * rank]) == static_cast<std::uint32_t>(all_tiles);
  return has_product ? static_cast<std::uint32_t>(points) : 0;
}

/// Of the first policy in `count` words, or 0. They may reach beyond the argument.
inline std::uint32_t find_tile_points(const std::int64_t* words, std::size_t count) {
  constexpr std::size_t highest_rank = 6;
  for (std::size_t start = 0; start < count; ++start) {
    for (std::size_t rank = 2; rank <= highest_rank && start + 4 * rank < count; ++rank) {
      if (const std::uint32_t points = tile_points_at(words + start, rank)) return points;
    }
  }
  return 0;
}

}  // namespace kp
