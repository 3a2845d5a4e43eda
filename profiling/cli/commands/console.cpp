#include "cli/commands/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <iostream>

#include "base/text/escape.hpp"
#include "base/text/strings.hpp"

namespace kp::cli {

bool is_terminal(int descriptor) { return isatty(descriptor) == 1 && variable("TERM") != "dumb"; }

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

TextStyle stdout_style(bool full_names) {
  TextStyle style;
  winsize window{};
  long long width = parse_integer(variable("COLUMNS")).value_or(0);
  if (width <= 0 && ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0) width = window.ws_col;
  // On a wider line, the eye loses its way from a name to its numbers.
  if (width > 0) style.width = static_cast<std::size_t>(std::clamp(width, 60LL, 120LL));
  // Open MPI gives each rank a terminal, even if the job's output goes to a file.
  style.colour = is_terminal(STDOUT_FILENO) && variable("NO_COLOR").empty() &&
                 variable("OMPI_COMM_WORLD_RANK").empty();
  style.full_names = full_names;
  return style;
}

void show(std::string_view text) {
  if (!(std::cout << text).flush()) {
    throw std::system_error(errno, std::generic_category(), "cannot write to stdout");
  }
}

void tell(std::string_view message) { std::cerr << "kp: " + printable(message) + '\n'; }

}  // namespace kp::cli
