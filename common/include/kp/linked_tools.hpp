// All that libkokkostools exports. Programs use it through kp_all.hpp.
#pragma once

#include "kp/api.hpp"

namespace kp {

using AnyCallback = void (*)();

/// What the library of `tool` exports as `kokkosp_<callback>`, or null if either is unknown.
KP_API AnyCallback linked_callback(const char* tool, const char* callback) noexcept;

}  // namespace kp
