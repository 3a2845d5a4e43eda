#pragma once

#include <string>
#include <variant>
#include <vector>

#include "autotuner/tuning_abi.hpp"
#include "base/text/escape.hpp"
#include "base/text/format.hpp"

namespace kp::tuning {

/// The value of a variable.
using Value = std::variant<std::int64_t, double, std::string>;
using Values = std::vector<Value>;

/// For the cache and the table. A double keeps all its digits.
inline std::string to_text(const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return printable(*text);
  if (const auto* number = std::get_if<double>(&value)) return formatted("{}", *number);
  return std::to_string(std::get<std::int64_t>(value));
}

/// As `to_text`, with a string in quotes.
inline std::string to_literal(const Value& value) {
  const auto* text = std::get_if<std::string>(&value);
  return text != nullptr ? formatted("{:?}", *text) : to_text(value);
}

/// A copy of what Kokkos or the application has declared.
struct Variable {
  /// Which of Kokkos's own outputs it looks like.
  enum class Role { none, tile_size, vector_length, team_size, occupancy };

  /// An input needs only its name and type.
  static Variable output(std::string_view name, const abi::VariableInfo& info);

  Value read(const abi::TuningValue& value) const;

  std::string name;  ///< Printable.
  abi::ValueType type = abi::ValueType::integer;
  Role role = Role::none;
  std::string kernel{};  ///< With a role: the label in its name.
  Values candidates{};   ///< Empty if none were declared. A long range is thinned out.
  bool is_ordered = false;
  bool is_range = false;
};

void write_value(const Value& value, abi::TuningValue& target);

}  // namespace kp::tuning
