// What can be seen of a program without running it.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace kp::cli {

/// Whether some word of `command` is a program with Kokkos 3.7 or later, built in or as a shared
/// library, and none has an older one. A script shows neither.
bool reads_new_variable(const std::vector<std::string>& command);

/// Whether a word of `command`, or a script that one names, has the text `<variable>=`.
bool assigns(const std::vector<std::string>& command, const std::string& variable);

/// Whether the library uses kp's core.
bool is_kp_tool(const std::filesystem::path& library);

}  // namespace kp::cli
