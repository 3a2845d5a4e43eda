#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace kp {

/// The part of a record that has a bounded length. It is put together on the stack, so that the
/// file's buffer grows once for all its fields. Nothing checks the length: never add users' text.
class ShortText {
 public:
  /// Apart from this object, so that compilers can keep that in registers.
  using Room = std::array<char, 256>;

  explicit ShortText(Room& room) : begin_(room.data()), end_(begin_) {}

  ShortText& text(std::string_view part) {
    std::memcpy(end_, part.data(), part.size());
    return grow_to(end_ + part.size());
  }

  ShortText& number(std::uint64_t value) {
    if (value < 10) return digit(value);
    constexpr int most_digits = 20;
    return grow_to(std::to_chars(end_, end_ + most_digits, value).ptr);
  }

  /// `value` counts units of the last decimal. Integers print many times faster than reals.
  template <unsigned Decimals>
  ShortText& fixed_point(std::uint64_t value) {
    char* const point = number(value / power_of_ten(Decimals)).end();
    *point = '.';
    auto rest = static_cast<std::uint32_t>(value % power_of_ten(Decimals));
    for (unsigned place = Decimals; place > 0; --place, rest /= 10)
      point[place] = static_cast<char>('0' + rest % 10);
    return grow_to(point + 1 + Decimals);
  }

  /// For other ways to write: from `end`, and then `grow_to` where the writing stopped.
  char* end() const { return end_; }
  ShortText& grow_to(char* new_end) {
    end_ = new_end;
    return *this;
  }

  std::string_view view() const { return {begin_, static_cast<std::size_t>(end_ - begin_)}; }

 private:
  ShortText& digit(std::uint64_t value) {
    *end_++ = static_cast<char>('0' + value);
    return *this;
  }

  static constexpr std::uint32_t power_of_ten(unsigned exponent) {
    return exponent == 0 ? 1 : 10 * power_of_ten(exponent - 1);
  }

  char* begin_;
  char* end_;
};

}  // namespace kp
