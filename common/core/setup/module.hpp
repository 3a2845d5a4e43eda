// Modules hold all that needs a vendor's library or MPI, so that no tool does.
#pragma once

#include <filesystem>
#include <string>

namespace kp {

/// `kp/<name>.so` beside the core.
std::filesystem::path module_path(const std::string& name);
/// Opens the module for good, and returns one of its functions. Throws a message for the user.
void* module_function(const std::string& name, const char* function);

}  // namespace kp
