#include "autotuner/hooks.hpp"

#include <algorithm>

#include "base/text/strings.hpp"
#include "kokkos/back_ends.hpp"
#include "kp/output.hpp"

namespace kp::tuning {

void Hooks::declare(std::size_t id, Variable variable) {
  const std::lock_guard lock(mutex_);
  is_connected_ = true;
  variables_.emplace(id, std::move(variable));
}

void Hooks::declare_goal(std::size_t context, abi::OptimizationGoal goal) {
  const std::lock_guard lock(mutex_);
  goals_[context] = goal;
}

void Hooks::begin_context(std::size_t context) {
  std::unique_lock lock(mutex_);
  ends_to_come_ = 0;
  if (Kernel* kernel = innermost_kernel()) {
    has_seen_internal_tuning_ = true;
    kernel->contexts.push_back(context);
    return;
  }
  lock.unlock();
  tuner_.cancel({Owner::Type::context, context});  // An earlier context with this id never ended.
}

void Hooks::request(std::size_t context, const std::vector<abi::VariableValue>& inputs,
                    std::size_t output_count, abi::VariableValue* outputs) {
  std::unique_lock lock(mutex_);
  std::vector<ValueQuestion::Output> wanted;
  for (abi::VariableValue* slot = outputs; slot != outputs + output_count; ++slot) {
    const Variable* output = variable(slot->id);
    if (output == nullptr) return warn("a request for an undeclared variable is not answered");
    if (output->candidates.empty()) warn(output->name + " has no candidates, and is not tuned");
    wanted.push_back({output, slot});
  }
  const auto has_choice = [](const auto& output) { return !output.variable->candidates.empty(); };
  if (std::none_of(wanted.begin(), wanted.end(), has_choice)) return;

  const auto goal = goals_.find(context);
  const bool has_goal = goal != goals_.end();
  std::vector<ValueQuestion::Input> features;
  for (const abi::VariableValue& value : inputs) {
    const Variable* input = variable(value.id);
    // Kokkos's own inputs outlive their kernel, and cut its label short.
    if (input == nullptr || starts_with(input->name, "kokkos.kernel_")) continue;
    if (has_goal && value.id == goal->second.id) continue;
    features.push_back({input, input->read(value.value)});
  }
  const Kernel* kernel = innermost_kernel();
  const std::uint64_t kernel_id = kernel != nullptr ? kernel->id : 0;
  const bool is_on_host = kernel != nullptr && is_host_device(kernel->device);
  ValueQuestion question(std::move(features), std::move(wanted),
                         kernel != nullptr ? std::optional(kernel->device) : std::nullopt,
                         has_goal ? goal_text(goal->second) : "", machine_);
  lock.unlock();

  question.replace_poor_defaults();
  if (question.is_from_kokkos()) {
    tuner_.ask(question, {Owner::Type::kernel, kernel_id}, !is_on_host);
  } else {
    tuner_.ask(question, {Owner::Type::context, context}, !has_goal);
  }
}

void Hooks::end_context(std::size_t context, const abi::VariableValue& goal_value) {
  std::unique_lock lock(mutex_);
  if (is_ended_by_kokkos(context)) return;
  const Owner owner{Owner::Type::context, context};
  const auto goal = goals_.extract(context);
  if (!goal) {
    lock.unlock();
    return tuner_.end_timed(owner);
  }
  const Variable* measure = variable(goal.mapped().id);
  const std::string text = goal_text(goal.mapped());
  lock.unlock();
  if (measure == nullptr || measure->type == abi::ValueType::text || goal_value.info == nullptr) {
    return tuner_.cancel(owner);
  }
  const double value = measure->type == abi::ValueType::integer
                           ? static_cast<double>(goal_value.value.integer)
                           : goal_value.value.number;
  tuner_.end_scored(owner, {text, goal.mapped().maximizes != 0 ? -value : value});
}

bool Hooks::is_ended_by_kokkos(std::size_t context) {
  if (ends_to_come_ > 0 && std::count(closing_.begin(), closing_.end(), context) > 0) {
    --ends_to_come_;
    return true;
  }
  if (Kernel* kernel = innermost_kernel()) {
    std::vector<std::size_t>& open = kernel->contexts;
    if (!open.empty() && open.back() == context) open.pop_back();
  }
  return false;
}

void Hooks::begin_kernel(const Span& span) {
  if (!is_connected_) return;
  const std::lock_guard lock(mutex_);
  kernels_.push_back({span.id, span.device, std::this_thread::get_id(), {}});
}

void Hooks::end_kernel(const Span& span) {
  // An unfinished kernel is closed at finalize, possibly by a signal handler that took our thread.
  std::unique_lock lock(mutex_, std::defer_lock);
  if (!is_connected_ || (span.ending == Ending::unfinished && !lock.try_lock())) return;
  if (!lock) lock.lock();
  const auto kernel = std::find_if(kernels_.begin(), kernels_.end(),
                                   [&](const Kernel& open) { return open.id == span.id; });
  if (kernel == kernels_.end()) return;
  closing_ = std::move(kernel->contexts);
  kernels_.erase(kernel);
  ends_to_come_ = span.ending == Ending::unfinished ? 0 : closing_.size();
  const bool may_have_trial = ends_to_come_ > 0;
  lock.unlock();
  if (may_have_trial) tuner_.end_timed({Owner::Type::kernel, span.id}, span.fenced);
}

Hooks::Kernel* Hooks::innermost_kernel() {
  const auto kernel = std::find_if(kernels_.rbegin(), kernels_.rend(), [](const Kernel& open) {
    return open.thread == std::this_thread::get_id();
  });
  return kernel != kernels_.rend() ? &*kernel : nullptr;
}

const Variable* Hooks::variable(std::size_t id) const {
  const auto entry = variables_.find(id);
  return entry != variables_.end() ? &entry->second : nullptr;
}

std::string Hooks::goal_text(abi::OptimizationGoal goal) const {
  const Variable* measure = variable(goal.id);
  return (goal.maximizes != 0 ? "maximize " : "minimize ") +
         (measure != nullptr ? measure->name : "an undeclared variable");
}

}  // namespace kp::tuning
