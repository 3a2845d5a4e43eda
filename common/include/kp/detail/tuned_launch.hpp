// The workings of kp/tuned.hpp. This is C++14, for Kokkos 3.4.
#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>
#include <type_traits>

#include "kp/detail/settled_tiles.hpp"
#include "kp/detail/tile_request.hpp"

#ifdef KOKKOS_ENABLE_LIBDL
#include <dlfcn.h>
#endif

namespace kp {
namespace detail {

/// Null if the autotuner is not loaded.
inline TuneTiles find_tuner() {
#ifdef KOKKOS_ENABLE_LIBDL
  static const auto tuner =
      reinterpret_cast<TuneTiles>(dlsym(RTLD_DEFAULT, "kokkosp_kp_tune_tiles_v1"));
  return tuner;
#else
  return nullptr;
#endif
}

// In each set of overloads, an argument of 0 prefers `int` to `long`.
template <class Space>
auto device_name(const Space& space, int) -> decltype(&space.cuda_device_prop().name[0]) {
  return space.cuda_device_prop().name;
}
template <class Space>
auto device_name(const Space& space, int) -> decltype(&space.hip_device_prop().name[0]) {
  return space.hip_device_prop().name;
}
template <class Space>
const char* device_name(const Space& /*space*/, long) {
  return "";
}

/// Views and reducers stand for their values.
template <class Result>
auto result_bytes(int)
    -> std::enable_if_t<Kokkos::is_view<Result>::value || Kokkos::is_reducer<Result>::value,
                        std::int64_t> {
  return sizeof(typename Result::value_type);
}
template <class Result>
std::int64_t result_bytes(long) {
  return sizeof(Result);
}

/// A functor with a `value_count` reduces an array of any length.
template <class... Results, class Functor>
auto reduced_bytes(const Functor& functor, int)
    -> decltype(static_cast<void>(functor.value_count), std::int64_t{}) {
  return -1;
}
template <class... Results, class Functor>
std::int64_t reduced_bytes(const Functor& /*functor*/, long) {
  std::int64_t total = 0;
  for (const std::int64_t bytes : {std::int64_t{0}, result_bytes<Results>(0)...}) total += bytes;
  return total > 0 ? total : -1;
}

template <class Policy>
std::int64_t largest_tile(const Policy& policy) {
#if KOKKOS_VERSION >= 40500
  const std::int64_t limit = policy.max_total_tile_size();
#else
  const std::int64_t limit =
      Kokkos::Impl::get_tile_size_properties(policy.space()).max_total_tile_size;
#endif
  const std::int64_t bound = Policy::launch_bounds::maxTperB;
  return bound > 0 ? std::min(limit, bound) : limit;
}

template <class Policy>
TileRequest make_request(const std::string& label, const Policy& policy, std::int64_t reduced) {
  TileRequest request{};
  request.label = label.c_str();
  request.back_end = Policy::execution_space::name();
  request.device = device_name(policy.space(), 0);
  request.concurrency = policy.space().concurrency();
  request.rank = Policy::rank;
  request.first_index_is_fastest = Policy::inner_direction == Kokkos::Iterate::Left ? 1 : 0;
  request.largest_index = static_cast<std::int64_t>(
      std::min<std::uint64_t>(std::numeric_limits<typename Policy::index_type>::max(), INT64_MAX));
  request.largest_tile = largest_tile(policy);
  request.reduced_bytes = reduced;
  for (std::size_t axis = 0; axis < Policy::rank; ++axis) {
    request.lower[axis] = policy.m_lower[axis];
    request.upper[axis] = policy.m_upper[axis];
    request.tile[axis] = policy.m_tile[axis];
  }
  return request;
}

/// A new policy, because changing the tile of an existing one is where Kokkos miscounts.
template <class Policy>
Policy with_tile(const Policy& policy, const TileRequest::Indices& sizes) {
  typename Policy::tile_type tile{};
  for (std::size_t axis = 0; axis < Policy::rank; ++axis) tile[axis] = sizes[axis];
  Policy tiled(policy.space(), policy.m_lower, policy.m_upper, tile);
  static_cast<typename Policy::traits&>(tiled) = policy;  // Holds a desired occupancy.
  return tiled;
}

template <class Policy, class Launch>
void launch_with(const Policy& policy, const TileRequest::Indices& tile, const Launch& launch) {
  // Where Kokkos would ask for a tile itself, even the default must be explicit.
  bool can_stay = !Kokkos::tune_internals();
  for (std::size_t axis = 0; axis < Policy::rank; ++axis) {
    can_stay = can_stay && tile[axis] == policy.m_tile[axis];
  }
  if (can_stay) return launch(policy);
  launch(with_tile(policy, tile));
}

/// Calls `launch(const Policy&)` once.
template <class Policy, class Launch>
void launch_tuned(const std::string& label, const Policy& policy, std::int64_t reduced,
                  const Launch& launch) {
  const TuneTiles tuner = find_tuner();
  if (tuner == nullptr || !policy.impl_tune_tile_size()) return launch(policy);

  static SettledTiles settled;
  if (const auto* tile = settled.find(label, policy)) return launch_with(policy, *tile, launch);

  TileRequest request = make_request(label, policy, reduced);
  tuner(&request);
  if (request.state == TileRequest::State::settled) settled.add(request);
  launch_with(policy, request.tile, launch);
  if (request.state == TileRequest::State::trial) tuner(&request);
}

}  // namespace detail
}  // namespace kp
