#include <algorithm>
#include <cmath>

#include "autotuner/requests.hpp"
#include "base/text/format.hpp"
#include "kokkos/back_ends.hpp"

namespace kp::tuning {
namespace {

using Role = Variable::Role;
using Input = ValueRequest::Input;
using Output = ValueRequest::Output;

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

Subject subject_of(const std::vector<Output>& outputs) {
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
  return formatted("{}: {} from {} to {}", name, values.size(), to_literal(values.front()),
                   to_literal(values.back()));
}

class ValueQuestion : public Question {
 public:
  ValueQuestion(const ValueRequest& request, Subject subject, const Machine& machine)
      : request_(request), subject_(subject), machine_(machine) {}

  // An application often passes the last answer as the next default, so defaults are left out.
  void identify(std::string& bytes) const override {
    bytes += formatted("v{} {} {}", static_cast<int>(subject_), device_type(request_.device),
                       request_.goal);
    for (const Output& output : request_.outputs) bytes += formatted("\n{}", output.slot->id);
    for (const Input& input : request_.inputs) {
      bytes += formatted("\n{}={}", input.variable->name, to_text(input.value));
    }
  }

  std::string kernel() const override {
    if (is_from_kokkos()) return request_.outputs.front().variable->kernel;
    std::string names;
    for (const Output& output : request_.outputs)
      names += (names.empty() ? "" : ", ") + output.variable->name;
    return names;
  }

  Specification specify() const override {
    Specification specification;
    specification.subject = subject_;
    std::vector<std::string> candidates;
    for (const Output& output : request_.outputs) {
      const Variable& variable = *output.variable;
      std::string name = subject_ == Subject::occupancy ? "occupancy" : variable.name;
      Values values = variable.candidates;
      if (const auto list =
              is_from_kokkos() ? hidden_list(variable.role, request_.device) : std::nullopt) {
        name = variable.name.substr(variable.kernel.size() + 1) + " fraction";
        values.clear();
        for (int entry = 0; entry < list->length; ++entry)
          values.emplace_back(list->fraction(entry));
        specification.start_is_default = false;
      }
      candidates.push_back(summary_of(name, values));
      specification.names.push_back(name);
      add_axis(specification, std::move(values), variable.read(output.slot->value), variable);
    }
    if (!request_.goal.empty()) candidates.push_back(request_.goal);

    std::vector<std::string> inputs;
    inputs.reserve(request_.inputs.size());
    for (const Input& input : request_.inputs) {
      inputs.push_back(input.variable->name + " = " + to_literal(input.value));
    }
    const std::string back_end =
        is_from_kokkos() ? Machine::back_end_of(request_.device) : machine_.default_back_end();
    specification.key = {kernel(), joined(inputs, ", "),       joined(candidates, "; "),
                         back_end, Machine::threads(back_end), machine_.hardware(back_end)};
    return specification;
  }

  void answer(const Values& values) override {
    for (std::size_t axis = 0; axis < values.size(); ++axis) {
      const Output& output = request_.outputs[axis];
      if (!output.variable->candidates.empty()) write_value(values[axis], output.slot->value);
    }
  }

 private:
  /// Whether Kokkos is asking for its kernel, and not the application.
  bool is_from_kokkos() const { return subject_ != Subject::variables; }

  const ValueRequest& request_;
  Subject subject_;
  const Machine& machine_;
};

}  // namespace

void serve_value_request(std::size_t context, ValueRequest request, Tuner& tuner,
                         const Machine& machine) {
  std::sort(request.inputs.begin(), request.inputs.end(),
            [](const Input& left, const Input& right) {
              return std::tie(left.variable->name, left.value) <
                     std::tie(right.variable->name, right.value);
            });
  const Subject subject = request.kernel_id ? subject_of(request.outputs) : Subject::variables;
  ValueQuestion question(request, subject, machine);
  if (subject == Subject::variables) {
    request.device = 0;  // The application's search is the same one inside any kernel.
    tuner.ask(question, {Owner::Type::context, context}, request.goal.empty());
    return;
  }
  // Kokkos's own defaults are the ends of its lists, such as tiles of 1, and far from what it does
  // with no tuner. This puts more sensible ones in their place.
  for (const Output& output : request.outputs) {
    if (const auto list = hidden_list(output.variable->role, request.device))
      output.slot->value.number = list->fraction(list->start);
  }
  request.goal.clear();  // Any goal is the application's, for a context with the same id.
  tuner.ask(question, {Owner::Type::kernel, request.kernel_id.value_or(0)},
            !is_host_device(request.device));
}

}  // namespace kp::tuning
