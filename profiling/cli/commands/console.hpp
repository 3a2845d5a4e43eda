// The environment, the terminal, and kp's messages to the user.
#pragma once

#include <string>
#include <string_view>

#include "base/text/escape.hpp"
#include "cli/reports/text_page.hpp"

namespace kp::cli {

/// Empty if it is not set.
std::string variable(const char* name);

/// Whether the descriptor is a terminal that obeys escape sequences.
bool is_terminal(int descriptor);

/// The width and colour that suit stdout.
TextStyle stdout_style(bool full_names = false);

/// Throws if stdout does not take it.
void show(std::string_view text);

/// Writes the line `kp: <message>` to stderr.
void tell(std::string_view message);

}  // namespace kp::cli
