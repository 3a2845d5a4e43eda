#pragma once

#include <filesystem>
#include <string>

namespace kp::cli {

/// The absolute path for a tool's name, in any usual spelling, or for a library's path. Throws if
/// there is none.
std::filesystem::path library_of_tool(const std::string& tool);

}  // namespace kp::cli
