#include "kp/name_pattern.hpp"

#include <regex>

namespace kp::cli {

std::function<bool(const std::string&)> name_pattern(const std::string& pattern) {
  // libstdc++ recurses once per byte of a pattern and, unless it is told not to, of a name.
  constexpr std::size_t longest_pattern = 2048;
  auto syntax = std::regex::ECMAScript | std::regex::nosubs;
#ifdef __GLIBCXX__
  syntax |= std::regex_constants::__polynomial;
#endif
  if (pattern.size() > longest_pattern) {
    throw std::runtime_error("--match: the pattern has over " + std::to_string(longest_pattern) +
                             " bytes");
  }
  try {
    std::regex expression(pattern, syntax);  // Alone first, or `a)(b` would pass.
    // A search would start anew at each byte, which takes quadratic time.
    expression.assign(R"([\s\S]*(?:)" + pattern + R"()[\s\S]*)", syntax);
    return [expression](const std::string& name) { return std::regex_match(name, expression); };
  } catch (const std::regex_error& error) {
    throw std::runtime_error("--match: \"" + pattern + "\" is a bad pattern: " + error.what());
  }
}

}  // namespace kp::cli
