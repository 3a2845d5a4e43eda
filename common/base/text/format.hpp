// fmt is used as headers only, so that we bring no second libfmt into the application. But then
// each source that calls `fmt::format` compiles all of fmt, which takes five seconds. These
// functions have it compiled once.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace kp {

/// As `fmt::vformat`.
std::string formatted_from(std::string_view pattern, fmt::format_args arguments);

/// As `fmt::format`, for strings, numbers and pointers.
template <class... Arguments>
std::string formatted(std::string_view pattern, const Arguments&... arguments) {
  return formatted_from(pattern, fmt::make_format_args(arguments...));
}

/// The items, with `separator` between them.
template <class Items>
std::string joined(const Items& items, std::string_view separator) {
  std::string text;
  std::string_view before;
  for (const auto& item : items) {
    text += formatted("{}{}", before, item);
    before = separator;
  }
  return text;
}

}  // namespace kp
