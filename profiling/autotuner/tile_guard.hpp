#pragma once

#include "autotuner/tuning_abi.hpp"

namespace kp::tuning {

/// Ends the process if this output is one by which Kokkos is about to ask for tiles, unless the
/// user trusts that Kokkos. No answer, nor the lack of one, keeps a faulty Kokkos from miscounting.
/// This needs no state, so it holds even after the tool has failed or the process has forked.
void stop_if_tiles_are_unsafe(const char* name, const abi::VariableInfo& info) noexcept;

}  // namespace kp::tuning
