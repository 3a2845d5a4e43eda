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
/// signal handler may not. The calling thread takes the child's SIGCHLD back, but the kernel may
/// give that signal to another thread, and a `wait` for any child on another thread may return it.
std::optional<std::string> output_of_helper(std::vector<std::string> command,
                                            std::chrono::milliseconds patience);

}  // namespace kp
