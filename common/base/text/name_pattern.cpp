// libstdc++ recurses once per byte and per state of a pattern and, unless it is told not to, once
// per byte of a name. Its own limit on states is too high for the stack.
#define _GLIBCXX_REGEX_STATE_LIMIT 10000

#include "base/text/name_pattern.hpp"

#include <algorithm>
#include <limits>
#include <regex>
#include <stdexcept>
#include <string>

#include "base/text/bounded_match.hpp"
#include "base/text/strings.hpp"

namespace kp {
namespace {

#ifdef __GLIBCXX__
constexpr auto without_backtracking = std::regex::ECMAScript | std::regex_constants::__polynomial;
#else
constexpr auto without_backtracking = std::regex::ECMAScript;
#endif

/// libstdc++ lets a count or a back-reference overflow an `int`, and reads `a{4294967297}` as
/// `a{1}`.
void refuse_huge_numbers(std::string_view pattern) {
  constexpr std::size_t most_digits = std::numeric_limits<int>::digits10;
  const auto end_of_number = [&](std::size_t start) {
    const std::size_t end =
        std::min(pattern.size(), pattern.find_first_not_of("0123456789", start));
    if (end - start <= most_digits) return end;
    throw std::range_error(std::string(pattern.substr(start, end - start)) +
                           " is too large a number");
  };
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '{') {
      const std::size_t end = end_of_number(at + 1);
      if (starts_with(pattern.substr(end), ",")) end_of_number(end + 1);
    } else if (pattern[at] == '\\') {
      end_of_number(++at);
      if (starts_with(pattern.substr(at), "c")) ++at;  // It escapes one more byte.
    }
  }
}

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
    refuse_huge_numbers(pattern);
    expression_ = std::make_shared<Expression>(std::string(pattern), covers);
  } catch (const std::runtime_error& error) {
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
