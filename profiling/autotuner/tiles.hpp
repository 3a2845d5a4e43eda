// The two ways to ask for MDRange tiles: through kp/tuned.hpp (explicit_tiles.cpp), and by Kokkos
// itself, which is unsafe before 5.2.2 (tile_guard.cpp).
#pragma once

#include <string_view>

#include "autotuner/machine.hpp"
#include "autotuner/tuner.hpp"
#include "autotuner/tuning_abi.hpp"
#include "kp/detail/tile_request.hpp"

namespace kp::tuning {

/// Serves a call from kp/tuned.hpp, before or after its launch.
void serve_tile_request(detail::TileRequest& request, Tuner& tuner, const Machine& machine);

/// Takes the metadata `Kokkos Version`, such as `5.2.2`.
void notice_kokkos_version(std::string_view version);

/// Ends the process if this output is one by which Kokkos is about to ask for tiles, unless that
/// Kokkos is known to count them right or the user trusts it. A faulty Kokkos miscounts whatever
/// the tool answers. This uses none of the tool's state, so it holds even after the tool has failed
/// or the process has forked.
void stop_if_tiles_are_unsafe(const char* name, const abi::VariableInfo& info) noexcept;

}  // namespace kp::tuning
