#pragma once

#include <string>
#include <vector>

namespace kp::test {

using Lines = std::vector<std::string>;

Lines lines_of(const std::string& text);
Lines lines_with(const std::string& text, const std::string& part);
/// Split at runs of white space.
std::vector<std::string> words_of(const std::string& line);

/// With every match of the ECMAScript `pattern` replaced.
std::string replaced(const std::string& text, const std::string& pattern,
                     const std::string& replacement);

}  // namespace kp::test
