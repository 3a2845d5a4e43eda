#pragma once

#include <string>
#include <vector>

#include "kp/define_tool.hpp"

namespace kp {

/// The entries that follow `tool` in the `;` list, which Kokkos leaves unopened. Kokkos does not
/// say which list it read, so this is the one whose entry at `position` is the tool's library.
std::vector<std::string> entries_after(const ToolDefinition& tool, int position);

/// The kp tool in an opened library, or null if that is foreign.
KP_API ToolDefinition* tool_in(void* library);

/// Whether a foreign library is known to open the next entry itself.
bool opens_next_entry(const std::string& entry);

}  // namespace kp
