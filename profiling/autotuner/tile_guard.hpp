#pragma once

#include <string_view>

#include "autotuner/tuning_abi.hpp"

namespace kp::tuning {

/// Takes the metadata `Kokkos Version`, such as `5.2.2`.
void notice_kokkos_version(std::string_view version);

/// Ends the process if this output is one by which Kokkos is about to ask for tiles, unless that
/// Kokkos is known to count them right or the user trusts it. No answer, nor the lack of one, keeps
/// a faulty Kokkos from miscounting. This uses none of the tool's state, so it holds even after the
/// tool has failed or the process has forked.
void stop_if_tiles_are_unsafe(const char* name, const abi::VariableInfo& info) noexcept;

}  // namespace kp::tuning
