#pragma once

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kp {

constexpr bool starts_with(std::string_view text, std::string_view prefix) {
  return text.substr(0, prefix.size()) == prefix;
}

constexpr bool ends_with(std::string_view text, std::string_view suffix) {
  return text.size() >= suffix.size() && text.substr(text.size() - suffix.size()) == suffix;
}

constexpr bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

inline bool starts_with_any(std::string_view text,
                            std::initializer_list<std::string_view> prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [&](std::string_view prefix) { return starts_with(text, prefix); });
}

inline bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::any_of(parts.begin(), parts.end(),
                     [&](std::string_view part) { return contains(text, part); });
}

/// Whether the byte can be part of a C++ identifier.
constexpr bool is_word_byte(char byte) {
  return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') ||
         (byte >= '0' && byte <= '9') || byte == '_';
}

/// 1 for a bracket that opens in a C++ name, -1 for one that closes, and else 0.
constexpr int nesting_change(char byte) {
  if (byte == '<' || byte == '(') return 1;
  return byte == '>' || byte == ')' ? -1 : 0;
}

/// False for a continuation byte of UTF-8.
constexpr bool starts_character(char byte) { return (static_cast<unsigned char>(byte) >> 6U) != 2; }

constexpr std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  return starts_with(text, mark) ? text.substr(mark.size()) : text;
}

/// Without the white space at both ends.
std::string_view trimmed(std::string_view text);

/// The parts between separators, without the empty ones.
std::vector<std::string_view> split(std::string_view text, char separator);

/// The finite number that is the whole of `text`, whatever the locale.
std::optional<double> parse_number(std::string_view text);

/// The decimal integer that is the whole of `text`.
std::optional<long long> parse_integer(std::string_view text);

}  // namespace kp
