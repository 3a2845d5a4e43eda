// The built-in tools, the modules and `kp` share C++ objects with the core, such as a `Profile`,
// whose layout differs from build to build. People copy single libraries, and a mix would misread
// them. Tools that use only the installed headers work with any later core, and need none of this.
#pragma once

#include "kp/define_tool.hpp"

/// Each library and program has its own copy. Only a module exports it.
extern "C" KP_API const char* const kp_build_id;

namespace kp {

constexpr const char* other_build_cause =
    "it is from another build of kp than libkp_core; take all of kp's files from one installation";

/// Whether `build_id` is the core's. If so, `tool` counts as checked; it may be null. The symbol is
/// weak, since the first release's core lacks it.
[[gnu::weak]] KP_API bool is_build_of_core(const char* build_id,
                                           const ToolDefinition* tool) noexcept;

inline bool fits_core(const ToolDefinition* tool = nullptr) {
  return is_build_of_core != nullptr && is_build_of_core(kp_build_id, tool);
}

/// The first release's built-in tools do not check, so the core must know them. Ask once per tool.
bool is_tool_of_first_release(const ToolDefinition& tool);

}  // namespace kp
