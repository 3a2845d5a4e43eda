// A user's pattern runs inside their job, and std::regex as it comes would let it crash or hang the
// job. libstdc++ recurses once per state of a pattern, and its own limit on states is too high for
// the stack. Its default matcher also recurses once per byte of a label, and backtracks without end
// on `(a*)*b`. The standard has no remedy, so this file uses two switches of libstdc++'s own.
#define _GLIBCXX_REGEX_STATE_LIMIT 10000

#include "base/text/name_pattern.hpp"

#include <algorithm>
#include <iterator>
#include <limits>
#include <regex>
#include <stdexcept>
#include <string>

#include "base/text/strings.hpp"

namespace kp {
namespace {

#ifdef __GLIBCXX__
constexpr auto without_backtracking = std::regex::ECMAScript | std::regex_constants::__polynomial;
#else
constexpr auto without_backtracking = std::regex::ECMAScript;
#endif

/// A pattern with a back-reference can only be matched by backtracking, which can take years:
/// `(.+)+\1`. std::regex has no limit on that, so the iterator that it is given counts the steps.
class StepCountingIterator {
 public:
  using iterator_category = std::bidirectional_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  struct OutOfSteps {};

  StepCountingIterator() = default;
  StepCountingIterator(const char* place, std::size_t& steps_left)
      : place_(place), steps_left_(&steps_left) {}

  reference operator*() const { return *place_; }
  StepCountingIterator& operator++() { return ++place_, *this; }
  StepCountingIterator& operator--() { return --place_, *this; }
  StepCountingIterator operator++(int) { return {place_++, *steps_left_}; }
  StepCountingIterator operator--(int) { return {place_--, *steps_left_}; }

  /// Each step of a match compares its position with the end, so steps are counted here.
  bool operator==(const StepCountingIterator& other) const {
    if (steps_left_ != nullptr && (*steps_left_)-- == 0) throw OutOfSteps();
    return place_ == other.place_;
  }
  bool operator!=(const StepCountingIterator& other) const { return !(*this == other); }

 private:
  const char* place_ = nullptr;
  std::size_t* steps_left_ = nullptr;
};

/// As `std::regex_match`, or nothing if that takes more than quadratic time and some milliseconds.
std::optional<bool> bounded_match(std::string_view text, const std::regex& pattern) {
  std::size_t steps_left = 1'000'000 + 4 * text.size() * text.size();
  try {
    return std::regex_match(StepCountingIterator(text.data(), steps_left),
                            StepCountingIterator(text.data() + text.size(), steps_left), pattern);
  } catch (const StepCountingIterator::OutOfSteps&) {
    return std::nullopt;
  }
}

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
      regex.assign(pattern, without_backtracking);  // Unwrapped first, or `a)(b` would be accepted.
    } catch (const std::regex_error&) {
      if (covers == Covers::part) throw;
      regex.assign(pattern);  // It has a back-reference, or throws again.
      backtracks = true;
    }
    // `regex_search` would start anew at each byte, which takes quadratic time.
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
