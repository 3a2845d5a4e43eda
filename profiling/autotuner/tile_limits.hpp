#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "autotuner/space.hpp"
#include "kp/detail/tile_request.hpp"

namespace kp::tuning {

/// Which tiles a launch can take with no risk to its result, and are worth a try. Kokkos's default
/// is always one of them. Launches whose limits are equal, byte for byte, have the same candidates.
struct TileLimits {
  using Indices = detail::TileRequest::Indices;

  /// Nothing for an empty range, or a back end whose limits are unknown.
  static std::optional<TileLimits> of(const detail::TileRequest& request);

  /// Powers of two, the whole extent and the default, rising.
  std::vector<std::int64_t> sizes(std::size_t axis) const;
  /// Its points index `sizes`.
  Space space() const;
  bool allows(const Indices& tile) const;

  std::size_t rank = 0;
  std::int64_t is_gpu = 0;  ///< No `bool`, which would bring padding.
  Indices extents{};
  Indices default_tile{};
  Indices largest_sizes{};
  std::int64_t least_points = 1;
  std::int64_t most_points = 1;
  std::int64_t least_tiles = 1;
  std::int64_t most_tiles = 1;
};

}  // namespace kp::tuning
