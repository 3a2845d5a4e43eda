// The C interface of Kokkos's tuning callbacks, the same from 3.4 to 5.x.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace kp::abi {

/// May lack a terminator.
using TuningString = std::array<char, 64>;

union TuningValue {
  std::int64_t integer;
  double number;
  TuningString text;
};

enum class ValueType : int { number, integer, text };
enum class Category : int { categorical, ordinal, interval, ratio };
enum class Quantity : int { set, range, unbounded };

struct ValueSet {
  std::size_t size;
  const void* values;  ///< An array of the variable's type.
};

struct ValueRange {
  TuningValue lower;
  TuningValue upper;
  TuningValue step;
  bool is_open_below;
  bool is_open_above;
};

struct VariableInfo {
  ValueType type;
  Category category;
  Quantity quantity;
  union {
    ValueSet set;
    ValueRange range;
  };
  void* for_the_tool;
};

struct VariableValue {
  std::size_t id;
  TuningValue value;
  VariableInfo* info;  ///< Null if the application has never set the variable.
};

struct OptimizationGoal {
  std::size_t id;
  int maximizes;
};

static_assert(sizeof(void*) != 8 || (sizeof(VariableInfo) == 224 && sizeof(VariableValue) == 80));

}  // namespace kp::abi
