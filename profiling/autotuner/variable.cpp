#include "autotuner/variable.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <set>

#include "base/text/strings.hpp"

namespace kp::tuning {
namespace {

constexpr std::uint64_t most_range_steps = 255;

std::string text_of(const abi::TuningString& text) {
  return {text.data(), strnlen(text.data(), text.size() - 1)};
}

/// Which of the steps from 0 to `last` to keep. If `offset` is positive, the values are in
/// proportion to the step plus that, and are kept at equal ratios instead of equal distances.
std::set<std::uint64_t> thinned_steps(std::uint64_t last, double offset) {
  std::set<std::uint64_t> steps{last};
  const auto length = static_cast<double>(last);
  for (std::uint64_t index = 0; index < std::min(last, most_range_steps); ++index) {
    const double share = static_cast<double>(index) / most_range_steps;
    const double step =
        offset > 0 ? offset * (std::pow(1 + length / offset, share) - 1) : share * length;
    steps.insert(last <= most_range_steps ? index
                                          : std::min(last, static_cast<std::uint64_t>(step)));
  }
  return steps;
}

// Unsigned, since the width of a range can exceed a signed integer.
Values integer_range(const abi::ValueRange& range, bool is_ratio) {
  if (range.upper.integer < range.lower.integer) return {};
  const auto lower = static_cast<std::uint64_t>(range.lower.integer);
  const auto step = static_cast<std::uint64_t>(std::max<std::int64_t>(range.step.integer, 1));
  const std::uint64_t width = static_cast<std::uint64_t>(range.upper.integer) - lower;
  const std::uint64_t first = range.is_open_below ? 1 : 0;
  if (range.is_open_above && width == 0) return {};
  const std::uint64_t last = (range.is_open_above ? width - 1 : width) / step;
  if (last < first) return {};
  const double offset = static_cast<double>(range.lower.integer) / static_cast<double>(step);
  Values values;
  for (const std::uint64_t index : thinned_steps(last - first, is_ratio ? offset : 0)) {
    values.emplace_back(static_cast<std::int64_t>(lower + (first + index) * step));
  }
  return values;
}

Values number_range(const abi::ValueRange& range, bool is_ratio) {
  const double lower = range.lower.number;
  const double upper = range.upper.number;
  if (!std::isfinite(upper - lower) || upper < lower) return {};
  constexpr double most_steps = 1e15;  // That a double can count.
  const double step = range.step.number > 0 && std::isfinite(range.step.number)
                          ? std::max(range.step.number, (upper - lower) / most_steps)
                          : (upper - lower) / 1e6;
  constexpr double slack = 1e-9;  // For a last step that misses the end only by rounding.
  const double steps = step > 0 ? (upper - lower) / step : 0;
  const double first = range.is_open_below ? 1 : 0;
  const double last = range.is_open_above ? std::ceil(steps - slack) - 1 : steps + slack;
  if (last < first) return {};
  Values values;
  for (const std::uint64_t index :
       thinned_steps(static_cast<std::uint64_t>(last - first), is_ratio ? lower / step : 0)) {
    const double value = std::min(upper, lower + (first + static_cast<double>(index)) * step);
    const bool is_outside =
        (range.is_open_below && value == lower) || (range.is_open_above && value == upper);
    if (!is_outside) values.emplace_back(value);
  }
  return values;
}

Values set_members(const abi::VariableInfo& info) {
  Values values;
  for (std::size_t index = 0; info.set.values != nullptr && index < info.set.size; ++index) {
    if (info.type == abi::ValueType::integer) {
      values.emplace_back(static_cast<const std::int64_t*>(info.set.values)[index]);
    } else if (info.type == abi::ValueType::text) {
      values.emplace_back(text_of(static_cast<const abi::TuningString*>(info.set.values)[index]));
    } else if (const double number = static_cast<const double*>(info.set.values)[index];
               !std::isnan(number)) {
      values.emplace_back(number);
    }
  }
  if (info.type != abi::ValueType::text) std::sort(values.begin(), values.end());
  return values;
}

void find_role(Variable& variable, const abi::VariableInfo& info) {
  const abi::ValueRange& range = info.range;
  const std::string& name = variable.name;
  if (info.type == abi::ValueType::integer) {
    if (range.lower.integer == 5 && range.upper.integer == 100 && range.step.integer == 5) {
      variable.role = Variable::Role::occupancy;
      variable.kernel = name;
    }
    return;
  }
  if (range.lower.number != 0 || range.upper.number != 0.999) return;
  const auto match = [&](Variable::Role role, std::string_view suffix, std::size_t digits) {
    const std::string_view stem = std::string_view(name).substr(0, name.size() - digits);
    if (!ends_with(stem, suffix)) return;
    variable.role = role;
    variable.kernel = stem.substr(0, stem.size() - suffix.size());
  };
  match(Variable::Role::tile_size, "_tile_size_", 1);
  match(Variable::Role::vector_length, "_vector_length", 0);
  match(Variable::Role::team_size, "_team_size", 0);
}

}  // namespace

Variable Variable::output(std::string_view name, const abi::VariableInfo& info) {
  Variable variable{printable(name), info.type};
  variable.is_ordered = info.category != abi::Category::categorical;
  variable.is_range = info.quantity == abi::Quantity::range && info.type != abi::ValueType::text;
  Values& values = variable.candidates;
  if (variable.is_range) {
    const bool is_ratio = info.category == abi::Category::ratio;
    values = info.type == abi::ValueType::integer ? integer_range(info.range, is_ratio)
                                                  : number_range(info.range, is_ratio);
    find_role(variable, info);
  } else if (info.quantity == abi::Quantity::set) {
    values = set_members(info);
  }
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return variable;
}

Value Variable::read(const abi::TuningValue& value) const {
  if (type == abi::ValueType::text) return text_of(value.text);
  return type == abi::ValueType::integer ? Value(value.integer) : Value(value.number);
}

void write_value(const Value& value, abi::TuningValue& target) {
  if (const auto* text = std::get_if<std::string>(&value)) {
    target.text = {};
    text->copy(target.text.data(), target.text.size() - 1);
  } else if (const auto* number = std::get_if<double>(&value)) {
    target.number = *number;
  } else {
    target.integer = std::get<std::int64_t>(value);
  }
}

}  // namespace kp::tuning
