#include "base/text/format.hpp"

#include <fmt/format.h>

namespace kp {

std::string formatted_from(std::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

}  // namespace kp
