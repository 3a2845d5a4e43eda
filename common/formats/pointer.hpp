#pragma once

#include <fmt/compile.h>

#include <string>

namespace kp {

/// As glibc prints `%p`.
inline std::string pointer_text(const void* pointer) {
  return pointer == nullptr ? "(nil)" : fmt::format(FMT_COMPILE("{}"), pointer);
}

}  // namespace kp
