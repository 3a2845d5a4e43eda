// Labels are arbitrary bytes. These functions keep them from breaking a format or a terminal.
#pragma once

#include <string>
#include <string_view>

namespace kp {

/// For a line of text: control characters and bytes that are not UTF-8 become `\n`, `\x1b` and the
/// like. All else stays as it is.
std::string printable(std::string_view text);
/// Whether `text` is all printable ASCII. Many times cheaper than `printable`, which would copy it.
bool is_plain_ascii(std::string_view text);

/// How many columns of a terminal printable text takes. A Japanese character takes two.
std::size_t display_width(std::string_view text);

/// A JSON string, with its quotes. Bytes that are not UTF-8 become U+FFFD.
std::string json_string(std::string_view text);

/// An argument as it must be typed into a shell.
std::string shell_word(const std::string& argument);

}  // namespace kp
