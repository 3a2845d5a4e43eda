#include <fmt/format.h>

#include <algorithm>

#include "formats/escape.hpp"

namespace kp {

std::string printable(std::string_view text) {
  const auto is_plain = [](char byte) { return byte >= ' ' && byte <= '~'; };
  std::string result;
  // fmt would also escape quotes and backslashes, so it gets only the runs between plain text.
  for (const char *next = text.data(), *end = next + text.size(); next != end;) {
    const char* run = std::find_if_not(next, end, is_plain);
    result.append(next, run);
    next = std::find_if(run, end, is_plain);
    if (run == next) continue;
    const std::string quoted = fmt::format("{:?}", std::string(run, next));
    result.append(quoted, 1, quoted.size() - 2);
  }
  return result;
}

}  // namespace kp
