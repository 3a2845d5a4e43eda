// Precedes each tool's source in libkokkostools, so that `KP_DEFINE_TOOL` there adds the tool to a
// list instead of exporting it.
#pragma once

#define KP_PUBLISH_TOOL() \
  static const kp::LinkedTool kp_this_linked_tool = kp::link_tool<kp_this_tool>()

#include "kp/define_tool.hpp"

namespace kp {

/// A member of a list of all such objects. Trivially destructible, so the list outlasts `main`.
struct LinkedTool {
  LinkedTool(const char* tool_name, const abi::Callbacks& tool_callbacks);
  // The list holds its address, and a compiler may return a copyable object by way of a temporary.
  LinkedTool(const LinkedTool&) = delete;
  LinkedTool& operator=(const LinkedTool&) = delete;

  const char* name;
  abi::Callbacks callbacks;
  const LinkedTool* next;
};

template <ToolDefinition& tool>
LinkedTool link_tool() {
  abi::Callbacks callbacks;
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of a lambda
#define KP_BIND(name, parameters, arguments) \
  callbacks.name = [] parameters { EntryPoint(tool).name arguments; };
  // NOLINTEND(bugprone-macro-parentheses)
  KP_ABI_CALLBACKS(KP_BIND)
#undef KP_BIND
  return {tool.name, callbacks};
}

}  // namespace kp
