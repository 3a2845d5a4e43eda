#pragma once

#include <string>
#include <vector>

namespace kp::cli {

/// How a process ended.
struct Ending {
  int status = 0;
  int signal = 0;  ///< The one that killed it, if not 0.
  bool started = true;
  /// HUP, INT, QUIT or TERM, if kp got one meanwhile. A program may catch it and exit with 0.
  int stop_request = 0;
};

/// Runs `command` with our stdin, stdout and stderr, and passes on the signals that it does not get
/// by itself. As in a shell, the status is 127 if it is not found and 126 if it cannot be run.
Ending run_child(const std::vector<std::string>& command);

/// Dies by the same signal, or else returns the status.
int end_like(const Ending& ending);

}  // namespace kp::cli
