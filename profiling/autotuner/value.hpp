#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "base/text/escape.hpp"

namespace kp::tuning {

/// The value of a variable.
using Value = std::variant<std::int64_t, double, std::string>;
using Values = std::vector<Value>;

/// For the cache and the table. A double keeps all its digits.
inline std::string to_text(const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return printable(*text);
  if (const auto* number = std::get_if<double>(&value)) return fmt::format("{}", *number);
  return std::to_string(std::get<std::int64_t>(value));
}

/// As `to_text`, with a string in quotes.
inline std::string to_literal(const Value& value) {
  const auto* text = std::get_if<std::string>(&value);
  return text != nullptr ? fmt::format("{:?}", *text) : to_text(value);
}

}  // namespace kp::tuning
