#pragma once

#include <stdexcept>

#include "core/setup/build_id.hpp"
#include "kp/define_tool.hpp"

namespace kp {

/// Any core reports a tool that throws as it is made, once, and goes on without it.
inline bool keep_out_unless_it_fits(ToolDefinition& tool) {
  if (!fits_core(&tool))
    tool.create = []() -> Tool* { throw std::runtime_error(other_build_cause); };
  return true;
}

}  // namespace kp

/// As `KP_DEFINE_TOOL`, for a tool that uses more of the core than the installed headers.
#define KP_DEFINE_BUILTIN_TOOL(ToolClass, name, summary)       \
  KP_DEFINE_TOOL(ToolClass, name, summary);                    \
  [[maybe_unused]] static const bool kp_this_tool_is_checked = \
      kp::keep_out_unless_it_fits(kp_this_tool)
