#pragma once

#include <functional>
#include <string>

namespace kp::cli {

/// Tells whether a name of any length contains a match of the ECMAScript `pattern`. Throws if the
/// pattern is bad.
std::function<bool(const std::string&)> name_pattern(const std::string& pattern);

}  // namespace kp::cli
