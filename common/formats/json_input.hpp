// What the readers of JSON formats share.
#pragma once

#include <limits>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "base/text/escape.hpp"
#include "formats/format_error.hpp"

namespace kp::json_input {

using Json = nlohmann::json;

/// Before parsing, which would spend a hundred bytes on each bracket. Copying and comparing what
/// was parsed also recurse.
inline void refuse_deep_nesting(std::string_view text) {
  constexpr int deepest = 64;  // Our formats need under 10.
  int depth = 0;
  for (std::size_t index = 0; index < text.size(); ++index) {
    const char byte = text[index];
    if (byte == '"') {
      while (++index < text.size() && text[index] != '"') {
        if (text[index] == '\\') ++index;
      }
    } else if (byte == ']' || byte == '}') {
      if (--depth <= 0) return;  // The parser goes no further either.
    } else if ((byte == '[' || byte == '{') && ++depth > deepest) {
      throw FormatError("the JSON is nested over " + std::to_string(deepest) + " deep");
    }
  }
}

inline std::string cause_of(const Json::exception& error) {
  const std::string_view message = error.what();  // It starts with the exception's code.
  return printable(message.substr(message.find(' ') + 1, 300));
}

/// Parses `text` and returns `read(document)`. Any failure is a `FormatError`, which calls what was
/// expected `what`.
template <class Read>
auto parse_and(std::string_view text, const std::string& what, Read read) {
  refuse_deep_nesting(text);
  try {
    return read(Json::parse(text));
  } catch (const Json::parse_error& error) {
    throw FormatError("the JSON is cut short or damaged: " + cause_of(error));
  } catch (const Json::exception& error) {
    throw FormatError("not " + what + ": " + cause_of(error));
  }
}

inline const Json& checked(const Json& value, bool is_right, const char* key, const char* what) {
  if (!is_right) throw FormatError('"' + std::string(key) + "\" is not " + what);
  return value;
}

inline double seconds_in(const Json& value, const char* key) {
  const bool is_time = value.is_number() && is_plausible_seconds(value.get<double>());
  return checked(value, is_time, key, "a possible time").get<double>();
}

inline std::uint64_t count_in(const Json& value, const char* key) {
  return checked(value, value.is_number_unsigned(), key, "a count").get<std::uint64_t>();
}

inline double seconds_at(const Json& object, const char* key) {
  return seconds_in(object.at(key), key);
}

inline std::uint64_t count_at(const Json& object, const char* key) {
  return count_in(object.at(key), key);
}

/// The library's own conversion wraps a number that does not fit.
template <class Integer>
Integer count_as(const Json& object, const char* key) {
  const std::uint64_t count = count_at(object, key);
  if (count > static_cast<std::uint64_t>(std::numeric_limits<Integer>::max()))
    throw FormatError('"' + std::string(key) + "\" is too large");
  return static_cast<Integer>(count);
}

inline std::uint64_t calls_at(const Json& object, const char* key) {
  const std::uint64_t calls = count_at(object, key);
  checked(object, is_plausible_calls(calls), key, "a possible number of calls");
  return calls;
}

inline const std::string& text_at(const Json& object, const char* key) {
  const Json& value = object.at(key);
  return checked(value, value.is_string(), key, "text").get_ref<const std::string&>();
}

inline const Json::array_t& array_at(const Json& object, const char* key) {
  const Json& value = object.at(key);
  return checked(value, value.is_array(), key, "a list").get_ref<const Json::array_t&>();
}

}  // namespace kp::json_input
