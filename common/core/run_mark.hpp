#pragma once

namespace kp {

/// Not a user's setting: `kp run` names a folder here, which the core makes when a tool starts.
/// That tells it that Kokkos loaded us, even for a tool that writes no file.
constexpr const char* run_mark_variable = "KP_RUN_MARK";

}  // namespace kp
