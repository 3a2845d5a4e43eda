#pragma once

#include <string_view>

#include "kp/api.hpp"

namespace kp {

/// As `print`, for text that upstream sends to `std::cout`. Applications and tests capture it by
/// replacing that stream's buffer, and silence it by setting its state.
KP_API void print_to_cout(std::string_view text);

}  // namespace kp
