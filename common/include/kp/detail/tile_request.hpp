// What kp/tuned.hpp and the autotuner tell each other. Built applications depend on this layout:
// any change needs a function with a new version, beside the old one.
#pragma once

#include <array>
#include <cstdint>

namespace kp {
namespace detail {

/// One launch of an MDRange kernel. The tuner gets it before the launch, and sets `tile` and
/// `state`.
struct TileRequest {
  using Indices = std::array<std::int64_t, 6>;

  enum class State : std::int64_t {
    open,
    trial,    ///< The tuner must get this very object again after the launch.
    settled,  ///< The same request would always get this tile.
  };

  const char* label;
  const char* back_end;  ///< The execution space's name.
  const char* device;    ///< The GPU's name, or empty.
  std::int64_t concurrency;
  std::int64_t rank;
  std::int64_t first_index_is_fastest;  ///< 0 or 1.
  std::int64_t largest_index;           ///< Of the policy's index type.
  std::int64_t largest_tile;            ///< In points, by the back end and the launch bounds.
  std::int64_t reduced_bytes;           ///< 0 if this is no reduction, -1 if the size is unknown.
  Indices lower;
  Indices upper;
  Indices tile;  ///< Kokkos's default, which the tuner may overwrite.
  State state;
};

/// The type of `kokkosp_kp_tune_tiles_v1`.
using TuneTiles = void (*)(TileRequest*);

}  // namespace detail
}  // namespace kp
