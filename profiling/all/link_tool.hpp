// Precedes each tool's source in libkokkostools, so that `KP_DEFINE_TOOL` there adds the tool to a
// list instead of exporting it.
#pragma once

#define KP_PUBLISH_TOOL() \
  [[maybe_unused]] static const bool kp_this_tool_is_linked = kp::link_tool<kp_this_tool>()

#include <map>
#include <string_view>

#include "kp/define_tool.hpp"

namespace kp {

/// The callbacks by tool name. Never destroyed, so that it outlasts `main`.
std::map<std::string_view, abi::Callbacks>& linked_tools();

template <ToolDefinition& tool>
bool link_tool() {
  abi::Callbacks& callbacks = linked_tools()[tool.name];
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of a lambda
#define KP_BIND(name, parameters, arguments) \
  callbacks.name = [] parameters { EntryPoint(tool).name arguments; };
  // NOLINTEND(bugprone-macro-parentheses)
  KP_ABI_CALLBACKS(KP_BIND)
#undef KP_BIND
  return true;
}

}  // namespace kp
