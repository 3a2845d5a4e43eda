// What the readers of JSON formats share: a parsed document, and checked access to its values.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text/escape.hpp"
#include "formats/format_error.hpp"
#include "kp/kind.hpp"

namespace kp::json_input {

/// The text is not JSON, or a value is missing or has the wrong type. The reader of each format
/// turns this into a `FormatError` that names the format.
struct JsonError : std::runtime_error {
  explicit JsonError(const std::string& cause, bool in_syntax = false)
      : std::runtime_error(cause), is_syntax_error(in_syntax) {}
  bool is_syntax_error;
};

/// A value in a `Document`, which holds all values in one array in the order of the text: a list
/// is followed by its items, and an object by each key and its value. So use it by reference only.
class Json {
 public:
  enum class Type : std::uint8_t { null, boolean, number, string, array, object };

  struct Iterator {
    const Json* place;
    bool has_key;

    const Json& operator*() const { return has_key ? place[1] : *place; }
    void operator++() { place = (**this).after(); }
    bool operator!=(const Iterator& other) const { return place != other.place; }
  };

  Json(Type type, const char* text, std::uint32_t size) : text_(text), size_(size), type_(type) {}

  bool is(Type type) const { return type_ == type; }
  /// Throws a `JsonError` unless the value has this type.
  const Json& as(Type type) const;

  /// The items of a list, or the values of an object.
  Iterator begin() const { return {this + 1, is(Type::object)}; }
  Iterator end() const { return {after(), is(Type::object)}; }
  std::size_t length() const;
  /// Only for a value of an object.
  std::string_view key() const { return this[-1].text(); }

  /// Null if this is no object, or lacks the key. If a key is repeated, the last one counts.
  const Json* find(std::string_view key) const;
  bool contains(std::string_view key) const { return find(key) != nullptr; }
  const Json& at(std::string_view key) const;
  const Json& at(std::size_t index) const;
  bool has_string(std::string_view key, std::string_view expected) const;

  /// Nothing unless this is a whole number that fits in 64 bits, with no sign.
  std::optional<std::uint64_t> count() const;
  double number() const;
  bool boolean() const { return as(Type::boolean).size_ != 0; }
  std::string string() const { return std::string(as(Type::string).text()); }
  std::string_view string_view() const { return as(Type::string).text(); }
  std::vector<std::string> strings() const;

 private:
  friend class DocumentBuilder;

  std::string_view text() const { return {text_, size_}; }
  const Json* after() const { return this + 1 + (type_ >= Type::array ? size_ : 0); }

  const char* text_;    ///< Of a string, or of a number, which is converted only when it is read.
  std::uint32_t size_;  ///< Of that text, or how many of the values that follow are inside this.
  Type type_;
};

/// A job has thousands of profiles, and a tree of `nlohmann::json` for each would take most of the
/// time of a report. This makes two allocations for a file.
class Document {
 public:
  /// Throws `JsonError`, or `FormatError` if the text is nested too deep.
  explicit Document(std::string_view text);
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;

  const Json& root() const { return values_.front(); }

 private:
  std::string text_;  ///< Its strings are unescaped in place.
  std::vector<Json> values_;
};

/// Parses `text` and returns `read(root)`. Any failure is a `FormatError`, which calls what was
/// expected `what`.
template <class Read>
auto parse_and(std::string_view text, const std::string& what, Read read) {
  try {
    return read(Document(text).root());
  } catch (const JsonError& error) {
    throw FormatError((error.is_syntax_error ? "the JSON is cut short or damaged" : "not " + what) +
                      ": " + error.what());
  }
}

/// Throws a `FormatError` that says that `key` is not `what`, unless `is_right`.
inline void check(bool is_right, const char* key, const char* what) {
  if (!is_right) throw FormatError('"' + std::string(key) + "\" is not " + what);
}

inline double seconds_in(const Json& value, const char* key) {
  const double seconds = value.is(Json::Type::number) ? value.number() : -1;
  check(is_plausible_seconds(seconds), key, "a possible time");
  return std::abs(seconds);  // A -0.0 would be printed with its sign.
}

/// By default, `highest` is such that no sum or ratio in a report is infinite.
inline double number_in(const Json& value, const char* key, double highest = 1e30) {
  const double number = value.is(Json::Type::number) ? value.number() : -1;
  check(number >= 0 && number <= highest, key, "a possible value");
  return std::abs(number);
}

inline std::uint64_t count_in(const Json& value, const char* key) {
  const std::optional<std::uint64_t> count = value.count();
  check(count.has_value(), key, "a count");
  return count.value();
}

inline double seconds_at(const Json& object, const char* key) {
  return seconds_in(object.at(key), key);
}

inline std::uint64_t count_at(const Json& object, const char* key) {
  return count_in(object.at(key), key);
}

template <class Integer>
Integer count_as(const Json& object, const char* key) {
  const std::uint64_t count = count_at(object, key);
  if (count > static_cast<std::uint64_t>(std::numeric_limits<Integer>::max()))
    throw FormatError('"' + std::string(key) + "\" is too large");
  return static_cast<Integer>(count);
}

inline std::uint64_t calls_at(const Json& object, const char* key) {
  const std::uint64_t calls = count_at(object, key);
  check(is_plausible_calls(calls), key, "a possible number of calls");
  return calls;
}

inline std::string text_at(const Json& object, const char* key) {
  const Json& value = object.at(key);
  check(value.is(Json::Type::string), key, "text");
  return value.string();
}

/// Empty if the key is missing.
inline std::string optional_text_at(const Json& object, const char* key) {
  const Json* value = object.find(key);
  return value == nullptr ? "" : value->string();
}

inline std::string in_quotes(const std::string& text) {
  return '"' + printable(text.substr(0, 100)) + '"';
}

/// The value, from 0 to `last`, whose name is `text`.
template <class Enum, class Name>
Enum enum_named(const std::string& text, Enum last, Name name) {
  for (int value = 0; value <= static_cast<int>(last); ++value) {
    if (name(static_cast<Enum>(value)) == text) return static_cast<Enum>(value);
  }
  throw FormatError(in_quotes(text) + " is not a word that a profile has");
}

inline Kind kind_at(const Json& item, Kind last) {
  return enum_named(text_at(item, "kind"), last, kind_name);
}

inline const Json& array_at(const Json& object, const char* key) {
  const Json& value = object.at(key);
  check(value.is(Json::Type::array), key, "a list");
  return value;
}

}  // namespace kp::json_input
