// For an application's own signal handlers.
#pragma once

#include <unistd.h>

#include <csignal>
#include <string_view>

namespace kp::test {

inline void handle(int signal, void (*handler)(int), unsigned flags = 0) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = static_cast<int>(flags);
  sigaction(signal, &action, nullptr);
}

/// Prints in a way that is safe inside a handler.
inline void say(std::string_view text) {
  if (write(STDOUT_FILENO, text.data(), text.size()) < 0) _exit(99);
}

}  // namespace kp::test
