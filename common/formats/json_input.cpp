// RapidJSON parses; only its SAX reader is used. In 1.1.0, which distributions ship, its DOM does
// not compile with GCC 14, and its conversion of doubles is inexact or reads out of bounds.
#include "formats/json_input.hpp"

#include <rapidjson/reader.h>

#include <array>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <nlohmann/json.hpp>
#if __has_include(<xlocale.h>)
#include <xlocale.h>
#endif

#include "base/text/escape.hpp"
#include "base/text/strings.hpp"

namespace kp::json_input {
namespace {

constexpr std::size_t longest_cause = 300;

std::string type_name(Json::Type type) {
  constexpr std::array names{"null", "boolean", "number", "string", "array", "object"};
  return names.at(static_cast<std::size_t>(type));
}

/// Much faster than RapidJSON's own check, which also lets an escaped half of a surrogate pair by.
bool is_utf8(const char* text, std::size_t size) {
  if (is_plain_ascii({text, size})) return true;
  rapidjson::MemoryStream bytes(text, size);
  for (unsigned character = 0; bytes.Tell() < size;) {
    if (!rapidjson::UTF8<>::Decode(bytes, &character)) return false;
  }
  return true;
}

/// RapidJSON gives only an offset and a code. nlohmann/json gives the line, the column and what it
/// found there.
[[noreturn]] void throw_syntax_error(std::string_view text, std::size_t offset) {
  try {
    [[maybe_unused]] const auto unused = nlohmann::json::parse(
        text, [](int /*depth*/, auto /*event*/, const auto& /*value*/) { return false; });
  } catch (const nlohmann::json::exception& error) {
    const std::string_view message = error.what();  // It starts with the exception's code.
    throw JsonError(printable(message.substr(message.find(' ') + 1, longest_cause)),
                    contains(message.substr(0, message.find(' ')), "parse_error"));
  }
  throw JsonError("the number at byte " + std::to_string(offset) + " is too large");
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): RapidJSON calls these by name.
class DocumentBuilder : public rapidjson::BaseReaderHandler<> {
 public:
  explicit DocumentBuilder(std::vector<Json>& values) : values_(values) {}

  bool Null() { return add(Json::Type::null, nullptr, 0); }
  bool Bool(bool value) { return add(Json::Type::boolean, nullptr, value ? 1 : 0); }
  bool RawNumber(const char* text, unsigned size, bool /*copy*/) {
    return add(Json::Type::number, text, size);
  }
  bool String(const char* text, unsigned size, bool /*copy*/) {
    return is_utf8(text, size) && add(Json::Type::string, text, size);
  }
  bool Key(const char* text, unsigned size, bool copy) { return String(text, size, copy); }
  bool StartArray() { return open(Json::Type::array); }
  bool StartObject() { return open(Json::Type::object); }
  bool EndArray(unsigned /*items*/) { return close(); }
  bool EndObject(unsigned /*keys*/) { return close(); }
  // NOLINTEND(readability-identifier-naming)

 private:
  static constexpr std::size_t deepest = 64;  // The parser recurses. Our formats need under 10.

  bool add(Json::Type type, const char* text, std::uint32_t size) {
    values_.emplace_back(type, text, size);
    return true;
  }

  bool open(Json::Type type) {
    if (open_.size() == deepest)
      throw FormatError("the JSON is nested over " + std::to_string(deepest) + " deep");
    open_.push_back(values_.size());
    return add(type, nullptr, 0);
  }

  bool close() {
    values_[open_.back()].size_ = static_cast<std::uint32_t>(values_.size() - open_.back() - 1);
    open_.pop_back();
    return true;
  }

  std::vector<Json>& values_;
  std::vector<std::size_t> open_;  ///< The indices of the lists and objects that have not ended.
};

Document::Document(std::string_view text) : text_(without_byte_order_mark(text)) {
  values_.reserve(text.size() / 4);  // Enough for most profiles. Unused pages cost nothing.
  DocumentBuilder builder(values_);
  rapidjson::InsituStringStream stream(text_.data());
  const rapidjson::ParseResult result =
      rapidjson::Reader()
          .Parse<rapidjson::kParseInsituFlag | rapidjson::kParseNumbersAsStringsFlag>(stream,
                                                                                      builder);
  if (result.IsError()) throw_syntax_error(text, result.Offset());
}

const Json& Json::as(Type type) const {
  if (is(type)) return *this;
  throw JsonError("type must be " + type_name(type) + ", but is " + type_name(type_));
}

std::size_t Json::length() const {
  std::size_t items = 0;
  for (Iterator item = begin(); item != end(); ++item) ++items;
  return items;
}

const Json* Json::find(std::string_view key) const {
  if (!is(Type::object)) return nullptr;
  const Json* found = nullptr;
  for (const Json& value : *this) {
    if (value.key() == key) found = &value;
  }
  return found;
}

const Json& Json::at(std::string_view key) const {
  if (const Json* value = find(key)) return *value;
  if (!is(Type::object)) throw JsonError("cannot use at() with " + type_name(type_));
  throw JsonError("key '" + std::string(key) + "' not found");
}

const Json& Json::at(std::size_t index) const {
  if (!is(Type::array)) throw JsonError("cannot use at() with " + type_name(type_));
  std::size_t place = 0;
  for (const Json& item : *this) {
    if (place++ == index) return item;
  }
  throw JsonError("array index " + std::to_string(index) + " is out of range");
}

bool Json::has_string(std::string_view key, std::string_view expected) const {
  const Json* value = find(key);
  return value != nullptr && value->is(Type::string) && value->text() == expected;
}

std::optional<std::uint64_t> Json::count() const {
  if (!is(Type::number)) return std::nullopt;
  std::uint64_t count = 0;
  const auto [end, error] = std::from_chars(text_, text_ + size_, count);
  if (error != std::errc() || end != text_ + size_) return std::nullopt;
  return count;
}

double Json::number() const {
  const char* digits = as(Type::number).text_;
  if (text() == "-0") return 0;  // An integer has no negative zero, which reports would print.
#ifdef __cpp_lib_to_chars        // Several times faster, and as exact.
  if (double value = 0; std::from_chars(digits, digits + size_, value).ec == std::errc())
    return value;
#endif
  // The application may have set a locale with a decimal comma.
  static const locale_t c_locale = newlocale(LC_ALL_MASK, "C", nullptr);
  const double number = strtod_l(digits, nullptr, c_locale);
  if (std::isfinite(number)) return number;
  throw JsonError("number overflow parsing '" + std::string(text().substr(0, longest_cause)) + "'");
}

std::vector<std::string> Json::strings() const {
  std::vector<std::string> strings;
  for (const Json& item : as(Type::array)) strings.push_back(item.string());
  return strings;
}

}  // namespace kp::json_input
