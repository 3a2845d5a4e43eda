// What every built-in tool needs: its definition, and the banners that upstream prints.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "core/setup/build_id.hpp"
#include "kp/define_tool.hpp"

namespace kp {

/// The line that most of upstream's tools print at their start.
inline std::string greeting(std::string_view title, const Startup& startup) {
  return "KokkosP: " + std::string(title) + " (sequence is " + std::to_string(startup.position) +
         ", version: " + std::to_string(startup.interface_version) + ")\n";
}

/// Upstream's connectors print their banners between two lines of dashes.
inline std::string between_rules(const std::string& line) {
  const std::string rule = std::string(59, '-') + '\n';
  return rule + line + rule;
}

/// A tool from another build of kp would misread the core's objects. This makes its constructor
/// throw: the core of every release then prints one message, and goes on without the tool.
inline bool refuse_other_build(ToolDefinition& tool) {
  if (!fits_core(&tool))
    tool.create = []() -> Tool* { throw std::runtime_error(other_build_cause); };
  return true;
}

}  // namespace kp

/// Like `KP_DEFINE_TOOL`, for a tool that uses more of the core than the installed headers.
#define KP_DEFINE_BUILTIN_TOOL(ToolClass, name, summary) \
  KP_DEFINE_TOOL(ToolClass, name, summary);              \
  [[maybe_unused]] static const bool kp_this_tool_is_checked = kp::refuse_other_build(kp_this_tool)
