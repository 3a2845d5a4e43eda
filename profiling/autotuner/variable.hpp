#pragma once

#include <string>
#include <string_view>

#include "autotuner/tuning_abi.hpp"
#include "autotuner/value.hpp"

namespace kp::tuning {

/// A copy of what Kokkos or the application has declared.
struct Variable {
  /// Which of Kokkos's own outputs it looks like.
  enum class Role { none, tile_size, vector_length, team_size, occupancy };

  static Variable input(std::string_view name, const abi::VariableInfo& info);
  static Variable output(std::string_view name, const abi::VariableInfo& info);

  Value read(const abi::TuningValue& value) const;

  std::string name;  ///< Printable.
  abi::ValueType type = abi::ValueType::integer;
  Role role = Role::none;
  std::string kernel;  ///< With a role: the label in its name.
  Values candidates;   ///< Empty if none were declared. A long range is thinned out.
  bool is_ordered = false;
  bool is_range = false;
};

void write_value(const Value& value, abi::TuningValue& target);

}  // namespace kp::tuning
