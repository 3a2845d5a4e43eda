#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "kp/define_tool.hpp"

namespace kp::cli {

/// The folder of the tools that belong to this program, wherever it was moved or linked from.
std::filesystem::path tools_folder();

/// Their libraries, by a name such as `kernel-timer`.
std::map<std::string, std::filesystem::path> installed_tools();

/// The tool in `library`, which this does not start. Or else null, and a sentence on why.
std::pair<const ToolDefinition*, std::string> open_tool(const std::filesystem::path& library);

/// The absolute path for a tool's name, in any usual spelling, or for a library's path. Throws if
/// there is none.
std::filesystem::path library_of_tool(const std::string& tool);

}  // namespace kp::cli
