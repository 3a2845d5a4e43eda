// Output that cannot harm the application: a failure costs one message on stderr.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "kp/api.hpp"

namespace kp {

/// Writes to stdout, after what the application has buffered there. Even where processes share a
/// pipe, a line stays whole and the indented lines below it stay with it, up to `PIPE_BUF` bytes.
KP_API void print(std::string_view text);

/// As `print`, unless `KOKKOS_TOOLS_QUIET` is on.
KP_API void print_banner(std::string_view text);

/// Writes the line `kp: <message>` to stderr, unless that very message was written before.
KP_API void warn(std::string_view message);

/// A label as reports show it: demangled, and with control characters and bad UTF-8 escaped.
KP_API std::string printable_label(std::string_view label);

/// `<host>-<pid>`, with which most file names start.
KP_API std::string process_name();

/// Writes the file `name` in the output folder, whole or not at all. Returns its absolute path, or
/// nothing after a warning.
KP_API std::optional<std::string> write_file(std::string_view name, std::string_view contents);

}  // namespace kp
