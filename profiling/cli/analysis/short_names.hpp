#pragma once

#include <string>
#include <vector>

namespace kp {

/// For each display name, one of at most `width` bytes (24 or more) that a person can read. Names
/// that fit stay as they are. Different names stay different.
std::vector<std::string> short_names(const std::vector<std::string>& names, std::size_t width);

}  // namespace kp
