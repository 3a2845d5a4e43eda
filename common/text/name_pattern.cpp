// libstdc++ recurses once per byte and per state of a pattern and, unless it is told not to, once
// per byte of a name. Its own limit on states is too high for the stack.
#define _GLIBCXX_REGEX_STATE_LIMIT 10000

#include "text/name_pattern.hpp"

#include <regex>
#include <stdexcept>
#include <string>

#include "text/bounded_match.hpp"

namespace kp {
namespace {

#ifdef __GLIBCXX__
constexpr auto without_backtracking = std::regex::ECMAScript | std::regex_constants::__polynomial;
#else
constexpr auto without_backtracking = std::regex::ECMAScript;
#endif

}  // namespace

struct NamePattern::Expression {
  Expression(const std::string& pattern, Covers covers) {
    try {
      regex.assign(pattern, without_backtracking);  // Alone first, or `a)(b` would pass as a part.
    } catch (const std::regex_error&) {
      if (covers == Covers::part) throw;
      regex.assign(pattern);  // It has a back-reference, or throws again.
      backtracks = true;
    }
    // A search would start anew at each byte, which takes quadratic time.
    if (covers == Covers::part) {
      regex.assign(R"([\s\S]*(?:)" + pattern + R"()[\s\S]*)",
                   without_backtracking | std::regex::nosubs);
    }
  }

  std::regex regex;
  bool backtracks = false;
};

NamePattern::NamePattern(std::string_view pattern, Covers covers) {
  if (pattern.size() > longest_pattern)
    throw std::invalid_argument("it has over " + std::to_string(longest_pattern) + " bytes");
  try {
    expression_ = std::make_shared<Expression>(std::string(pattern), covers);
  } catch (const std::regex_error& error) {
    throw std::invalid_argument('"' + std::string(pattern) +
                                "\" is a bad pattern: " + error.what());
  }
}

std::optional<bool> NamePattern::matches(std::string_view name) const {
  const std::regex& regex = expression_->regex;
  if (!expression_->backtracks) return std::regex_match(name.begin(), name.end(), regex);
  return name.size() <= longest_name_for_back_references ? bounded_match(name, regex)
                                                         : std::nullopt;
}

}  // namespace kp
