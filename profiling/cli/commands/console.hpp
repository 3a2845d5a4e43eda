// The environment, the terminal, and kp's messages to the user.
#pragma once

#include <string>
#include <string_view>

#include "cli/reports/text_page.hpp"

namespace kp::cli {

/// Empty if it is not set.
std::string variable(const char* name);

/// The width and colour that suit stdout.
TextStyle stdout_style(bool full_names = false);

/// Throws if stdout does not take it.
void show(std::string_view text);

/// Writes the line `kp: <message>` to stderr.
void tell(std::string_view message);

/// An argument as it must be typed into a shell.
std::string shell_word(const std::string& argument);

/// A bar on stderr, if that is a terminal and the files are many.
class Progress {
 public:
  explicit Progress(std::size_t files);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void advance();

 private:
  std::size_t files_;
  std::size_t done_ = 0;
  bool is_shown_;
};

}  // namespace kp::cli
