#include "formats/series_text.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "formats/format_error.hpp"

namespace kp {
namespace {

constexpr int lowest_exponent = -9;
constexpr int highest_exponent = 30;

int exponent_for(const Slices::Series& series, SeriesDigits digits) {
  const bool is_count = series.quantity == Sliced::calls || series.quantity == Sliced::bytes;
  const bool is_exact = digits == SeriesDigits::exact || series.quantity == Sliced::calls;
  const double highest = *std::max_element(series.amounts.begin(), series.amounts.end());
  int exponent = is_count ? 0 : lowest_exponent;
  while (highest >= std::pow(10, exponent + (is_exact ? 15 : 4))) ++exponent;
  return exponent;
}

}  // namespace

std::string to_series_text(const Slices::Series& series, SeriesDigits digits) {
  int exponent = exponent_for(series, digits);
  const double unit = std::pow(10, exponent);
  std::vector<long long> numbers(series.first);
  numbers.reserve(Slices::most);
  double carried = 0;  // So that rounding does not change the sum.
  for (const double amount : series.amounts) {
    carried += amount / unit;
    carried -= static_cast<double>(
        numbers.emplace_back(amount > 0 ? std::max(0LL, std::llround(carried)) : 0));
  }
  while (!numbers.empty() && numbers.back() == 0) numbers.pop_back();
  const auto ends_in_zero = [](long long number) { return number % 10 == 0; };
  for (; !numbers.empty() && std::all_of(numbers.begin(), numbers.end(), ends_in_zero);
       ++exponent) {
    for (long long& number : numbers) number /= 10;
  }

  std::array<char, (Slices::most + 1) * 20> text;  // NOLINT(*-member-init): filled as far as `end`
  char* end = text.data();
  const auto append = [&](long long number) {
    end = std::to_chars(end, &text.back(), number).ptr;
    *end++ = ' ';
  };
  append(exponent);
  long long empty = 0;
  for (const long long number : numbers) {
    if (number == 0) {
      ++empty;
      continue;
    }
    if (empty > 0) append(-std::exchange(empty, 0));
    append(number);
  }
  return {text.data(), end - 1};
}

Slices::Series from_series_text(Sliced quantity, std::string_view text) {
  const char* next = text.data();
  const char* const end = next + text.size();
  const auto take_number = [&](long long least, long long most) {
    long long number = 0;
    const auto [stop, error] = std::from_chars(next, end, number);
    if (error != std::errc() || number < least || number > most || (stop != end && *stop != ' '))
      throw FormatError("a series of slices has an impossible number");
    next = stop == end ? end : stop + 1;
    return number;
  };
  const double unit = std::pow(10, take_number(lowest_exponent, highest_exponent));
  std::array<double, Slices::most> amounts;  // NOLINT(*-member-init): filled as far as `count`
  std::size_t count = 0;
  while (next != end) {
    const auto room = static_cast<long long>(Slices::most - count);
    if (room == 0) throw FormatError("a series has too many slices");
    const long long number = take_number(-room, INT64_MAX);
    if (number >= 0) amounts[count++] = static_cast<double>(number) * unit;
    for (long long empty = number; empty < 0; ++empty) amounts[count++] = 0;
  }
  double* const last = amounts.data() + count;
  double* const first =
      std::find_if(amounts.data(), last, [](double amount) { return amount > 0; });
  return {quantity, static_cast<std::uint32_t>(first - amounts.data()), {first, last}};
}

}  // namespace kp
