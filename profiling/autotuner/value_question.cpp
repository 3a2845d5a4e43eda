#include "autotuner/value_question.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "kokkos/back_ends.hpp"

namespace kp::tuning {
namespace {

using Role = Variable::Role;

/// Kokkos takes a fraction as a place in a hidden list of powers of two. Aiming at the middle of
/// each entry of the longest such list reaches every entry of a shorter one too.
struct HiddenList {
  int length = 1;
  int start = 0;

  double fraction(int entry) const { return std::round(1000 * (entry + 0.5) / length) / 1000; }
};

std::optional<HiddenList> hidden_list(Role role, std::uint32_t device) {
  const bool on_host = is_host_device(device);
  if (role == Role::tile_size) return HiddenList{11, 3};
  if (role == Role::vector_length) return HiddenList{on_host ? 1 : 7, 0};  // Hosts ignore it.
  if (role == Role::team_size) return on_host ? HiddenList{7, 6} : HiddenList{11, 2};  // Falling.
  return std::nullopt;
}

Subject subject_of(const std::vector<ValueQuestion::Output>& outputs) {
  const Role first = outputs.front().variable->role;
  const Role last = outputs.back().variable->role;
  if (first == Role::tile_size && last == Role::tile_size) return Subject::kokkos_tiles;
  if (outputs.size() == 2 && first == Role::vector_length && last == Role::team_size) {
    return Subject::team;
  }
  return outputs.size() == 1 && first == Role::occupancy ? Subject::occupancy : Subject::variables;
}

/// The default is a candidate only if the declaration allows it: some are mere placeholders.
void add_axis(Specification& specification, Values values, const Value& given,
              const Variable& variable) {
  if (values.empty()) values.push_back(given);
  auto start = std::find(values.begin(), values.end(), given);
  if (start == values.end() && variable.is_range && values.front() < given &&
      given < values.back()) {
    start = values.insert(std::lower_bound(values.begin(), values.end(), given), given);
  }
  if (start == values.end()) {
    specification.start_is_default = false;
    start = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  }
  specification.space.axes.push_back({values.size(), variable.is_ordered});
  specification.space.start.push_back(static_cast<std::size_t>(start - values.begin()));
  specification.values.push_back(std::move(values));
}

std::string summary_of(const std::string& name, const Values& values) {
  if (values.empty()) return name + ": none";
  return fmt::format("{}: {} from {} to {}", name, values.size(), to_literal(values.front()),
                     to_literal(values.back()));
}

}  // namespace

ValueQuestion::ValueQuestion(std::vector<Input> inputs, std::vector<Output> outputs,
                             std::optional<std::uint32_t> device, std::string goal,
                             const Machine& machine)
    : inputs_(std::move(inputs)),
      outputs_(std::move(outputs)),
      goal_(std::move(goal)),
      machine_(machine) {
  std::sort(inputs_.begin(), inputs_.end(), [](const Input& left, const Input& right) {
    return std::tie(left.variable->name, left.value) < std::tie(right.variable->name, right.value);
  });
  if (device) subject_ = subject_of(outputs_);
  if (device && is_from_kokkos()) {
    device_ = *device;
    goal_.clear();
  }
}

void ValueQuestion::replace_poor_defaults() {
  if (!is_from_kokkos()) return;
  for (const Output& output : outputs_) {
    if (const auto list = hidden_list(output.variable->role, device_)) {
      output.slot->value.number = list->fraction(list->start);
    }
  }
}

// An application often passes the last answer as the next default, so defaults are left out.
void ValueQuestion::identify(std::string& bytes) const {
  const auto end = std::back_inserter(bytes);
  fmt::format_to(end, "v{} {} {}", static_cast<int>(subject_), device_type(device_), goal_);
  for (const Output& output : outputs_) fmt::format_to(end, "\n{}", output.slot->id);
  for (const Input& input : inputs_) {
    fmt::format_to(end, "\n{}={}", input.variable->name, to_text(input.value));
  }
}

std::string ValueQuestion::kernel() const {
  if (is_from_kokkos()) return outputs_.front().variable->kernel;
  std::string names;
  for (const Output& output : outputs_)
    names += (names.empty() ? "" : ", ") + output.variable->name;
  return names;
}

Specification ValueQuestion::specify() const {
  Specification specification;
  specification.subject = subject_;
  std::vector<std::string> candidates;
  for (const Output& output : outputs_) {
    const Variable& variable = *output.variable;
    std::string name = subject_ == Subject::occupancy ? "occupancy" : variable.name;
    Values values = variable.candidates;
    if (const auto list = is_from_kokkos() ? hidden_list(variable.role, device_) : std::nullopt) {
      name = variable.name.substr(variable.kernel.size() + 1) + " fraction";
      values.clear();
      for (int entry = 0; entry < list->length; ++entry) values.emplace_back(list->fraction(entry));
      specification.start_is_default = false;
    }
    candidates.push_back(summary_of(name, values));
    specification.names.push_back(name);
    add_axis(specification, std::move(values), variable.read(output.slot->value), variable);
  }
  if (!goal_.empty()) candidates.push_back(goal_);

  std::vector<std::string> inputs;
  inputs.reserve(inputs_.size());
  for (const Input& input : inputs_) {
    inputs.push_back(input.variable->name + " = " + to_literal(input.value));
  }
  const std::string back_end =
      is_from_kokkos() ? Machine::back_end_of(device_) : machine_.default_back_end();
  specification.key = {kernel(),
                       fmt::format("{}", fmt::join(inputs, ", ")),
                       fmt::format("{}", fmt::join(candidates, "; ")),
                       back_end,
                       Machine::threads(back_end),
                       machine_.hardware(back_end)};
  return specification;
}

void ValueQuestion::answer(const Values& values) {
  for (std::size_t axis = 0; axis < values.size(); ++axis) {
    const Output& output = outputs_[axis];
    if (!output.variable->candidates.empty()) write_value(values[axis], output.slot->value);
  }
}

}  // namespace kp::tuning
