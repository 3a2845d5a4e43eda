#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace kp {

/// Runs one of kp's own programs from inside the application, and returns all that it printed.
/// Returns nothing if it cannot be started, or is still running after `patience` and is killed.
///
/// There is no fork and no shell, and the environment is not read, so any thread may call this. A
/// signal handler may not. The application gets no SIGCHLD, and no child that `wait` would return.
std::optional<std::string> output_of_helper(std::vector<std::string> command,
                                            std::chrono::milliseconds patience);

}  // namespace kp
