// For a tool that exports functions beyond the usual callbacks, and times work on its own.
#pragma once

#include <functional>

#include "kp/define_tool.hpp"

namespace kp {

/// Runs `work` as one of the tool's callbacks: fences made in it are hidden from all tools, and an
/// exception switches the tool off. Does nothing unless the tool is running.
KP_API void call_tool(const ToolDefinition& tool, const std::function<void(Tool&)>& work) noexcept;

/// Inside a callback, with no lock held: fences if a back end is asynchronous. Returns false if
/// work may still be running, because fences are switched off or this one could hang.
KP_API bool wait_for_devices(const ToolDefinition& tool);

}  // namespace kp
