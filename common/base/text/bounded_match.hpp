// A pattern with a back-reference is matched by backtracking, which can take years: `(.+)+\1`.
// std::regex has no limit on that, so its steps are counted in the iterator that it is given.
#pragma once

#include <cstddef>
#include <iterator>
#include <optional>
#include <regex>
#include <string_view>

namespace kp {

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

  /// Every try compares its place with the end.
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
inline std::optional<bool> bounded_match(std::string_view text, const std::regex& pattern) {
  std::size_t steps_left = 1'000'000 + 4 * text.size() * text.size();
  try {
    return std::regex_match(StepCountingIterator(text.data(), steps_left),
                            StepCountingIterator(text.data() + text.size(), steps_left), pattern);
  } catch (const StepCountingIterator::OutOfSteps&) {
    return std::nullopt;
  }
}

}  // namespace kp
