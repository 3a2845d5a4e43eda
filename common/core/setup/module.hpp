#pragma once

#include <string>

namespace kp {

/// Opens `kp/<name>.so` beside the core, for good, and returns one of its functions. Modules hold
/// all that needs a vendor's library, so that no tool does. Throws a message for the user.
void* module_function(const std::string& name, const char* function);

}  // namespace kp
