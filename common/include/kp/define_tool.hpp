// `KP_DEFINE_TOOL` turns a `kp::Tool` into a library that Kokkos can load. The rest of this header
// serves that macro.
#pragma once

#include <atomic>
#include <cstdint>

#include "kp/abi.hpp"
#include "kp/api.hpp"
#include "kp/tool.hpp"

namespace kp {

class Dispatcher;

/// One per tool. Constant-initialized and never destroyed, so it is valid at any time.
struct ToolDefinition {
  const char* name;
  const char* summary;  ///< For `--kokkos-tools-help`.
  Tool* (*create)();
  std::atomic<Dispatcher*> dispatcher{nullptr};  ///< Belongs to the core.
};

/// Lets the core recognize the library that holds `tool` in a tool list. Does not activate it.
KP_API bool announce(ToolDefinition& tool) noexcept;

/// The core's side of each `kokkosp_*` function.
class KP_API EntryPoint {
 public:
  constexpr explicit EntryPoint(ToolDefinition& tool) : tool_(tool) {}

// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of a declarator
#define KP_DECLARE_ENTRY_POINT(name, parameters, arguments) void name parameters const noexcept;
  KP_ABI_CALLBACKS(KP_DECLARE_ENTRY_POINT)
#undef KP_DECLARE_ENTRY_POINT

 private:
  ToolDefinition& tool_;
};

template <class ToolClass>
Tool* create_tool() {
  return new ToolClass();
}

}  // namespace kp

// The object is static, so that the call can be a mere jump.
#define KP_EXPORT_ENTRY_POINT(name, parameters, arguments)        \
  extern "C" KP_API void kokkosp_##name parameters {              \
    static constexpr kp::EntryPoint kp_entry_point(kp_this_tool); \
    kp_entry_point.name arguments;                                \
  }

// libkokkostools holds many tools and exports none, so it brings its own version of this step.
#ifndef KP_PUBLISH_TOOL
#define KP_PUBLISH_TOOL()                 \
  KP_ABI_CALLBACKS(KP_EXPORT_ENTRY_POINT) \
  [[maybe_unused]] static const bool kp_this_tool_is_announced = kp::announce(kp_this_tool)
#endif

/// Use once per library, outside any namespace.
#define KP_DEFINE_TOOL(ToolClass, name, summary)                                      \
  static kp::ToolDefinition kp_this_tool{name, summary, &kp::create_tool<ToolClass>}; \
  KP_PUBLISH_TOOL()
