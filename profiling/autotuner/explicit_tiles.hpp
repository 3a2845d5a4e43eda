#pragma once

#include "autotuner/machine.hpp"
#include "autotuner/tuner.hpp"
#include "kp/detail/tile_request.hpp"

namespace kp::tuning {

/// Serves a call from kp/tuned.hpp, before or after its launch.
void serve_tile_request(detail::TileRequest& request, Tuner& tuner, const Machine& machine);

}  // namespace kp::tuning
