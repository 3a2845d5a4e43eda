// What can be seen of a program without running it.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace kp::cli {

constexpr const char* new_variable = "KOKKOS_TOOLS_LIBS";
constexpr const char* old_variable = "KOKKOS_PROFILE_LIBRARY";

/// Kokkos before 3.7 reads only the old variable. Later releases warn of it, and abort if the two
/// differ, as they would if a script set one and kp the other. Returns the one variable to set for
/// `command`, or else "both".
std::string variable_to_set(const std::vector<std::string>& command);

/// Whether the library uses kp's core.
bool is_kp_tool(const std::filesystem::path& library);

}  // namespace kp::cli
