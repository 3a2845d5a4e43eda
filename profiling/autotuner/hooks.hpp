#pragma once

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "autotuner/requests.hpp"
#include "base/text/strings.hpp"
#include "kp/output.hpp"
#include "kp/tool.hpp"

namespace kp::tuning {

/// Follows Kokkos's tuning callbacks, and tells its contexts from the application's.
///
/// Kokkos opens contexts between a kernel's begin and its launch, and ends them after the kernel's
/// end, with ids that repeat, drift, and can equal the application's. So its trials are timed to
/// the kernel's end, and its `end_context` calls are only recognized in order to be dropped.
class Hooks : public Tool {
 public:
  explicit Hooks(std::function<bool()> wait) : tuner(std::move(wait)) {}

  Topics topics() const final { return topic::kernels; }

  void declare(std::size_t id, Variable variable) {
    const std::lock_guard lock(mutex_);
    is_connected_ = true;
    variables_.emplace(id, std::move(variable));
  }

  void declare_goal(std::size_t context, abi::OptimizationGoal goal) {
    const std::lock_guard lock(mutex_);
    goals_[context] = goal;
  }

  void begin_context(std::size_t context) {
    std::unique_lock lock(mutex_);
    ends_to_come_ = 0;
    if (Kernel* kernel = innermost_kernel()) {
      has_seen_internal_tuning_ = true;
      kernel->contexts.push_back(context);
      return;
    }
    lock.unlock();
    tuner.cancel({Owner::Type::context, context});  // An earlier context with this id never ended.
  }

  void request(std::size_t context, const std::vector<abi::VariableValue>& inputs,
               std::size_t output_count, abi::VariableValue* outputs) {
    std::unique_lock lock(mutex_);
    ValueRequest request;
    for (abi::VariableValue* slot = outputs; slot != outputs + output_count; ++slot) {
      const Variable* output = variable(slot->id);
      if (output == nullptr) return warn("a request for an undeclared variable is not answered");
      if (output->candidates.empty()) warn(output->name + " has no candidates, and is not tuned");
      request.outputs.push_back({output, slot});
    }
    const auto has_choice = [](const auto& output) { return !output.variable->candidates.empty(); };
    if (std::none_of(request.outputs.begin(), request.outputs.end(), has_choice)) return;

    const auto goal = goals_.find(context);
    const bool has_goal = goal != goals_.end();
    if (has_goal) request.goal = goal_text(goal->second);
    for (const abi::VariableValue& value : inputs) {
      const Variable* input = variable(value.id);
      // Kokkos's own inputs outlive their kernel, and cut its label short.
      if (input == nullptr || starts_with(input->name, "kokkos.kernel_")) continue;
      if (has_goal && value.id == goal->second.id) continue;
      request.inputs.push_back({input, input->read(value.value)});
    }
    if (const Kernel* kernel = innermost_kernel()) {
      request.kernel_id = kernel->id;
      request.device = kernel->device;
    }
    lock.unlock();
    serve_value_request(context, std::move(request), tuner, machine);
  }

  void end_context(std::size_t context, const abi::VariableValue& goal_value) {
    std::unique_lock lock(mutex_);
    if (is_ended_by_kokkos(context)) return;
    const Owner owner{Owner::Type::context, context};
    const auto goal = goals_.extract(context);
    if (!goal) {
      lock.unlock();
      return tuner.end_timed(owner);
    }
    const Variable* measure = variable(goal.mapped().id);
    const std::string text = goal_text(goal.mapped());
    lock.unlock();
    if (measure == nullptr || measure->type == abi::ValueType::text || goal_value.info == nullptr) {
      return tuner.cancel(owner);
    }
    const double value = measure->type == abi::ValueType::integer
                             ? static_cast<double>(goal_value.value.integer)
                             : goal_value.value.number;
    tuner.end_scored(owner, text, goal.mapped().maximizes != 0 ? -value : value);
  }

  void begin(const Span& span) final {
    if (!is_connected_) return;
    const std::lock_guard lock(mutex_);
    kernels_.push_back({span.id, span.device, std::this_thread::get_id(), {}});
  }

  void end(const Span& span) final {
    // Finalize closes an unfinished kernel, possibly from a signal handler that took our thread.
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
    if (may_have_trial) tuner.end_timed({Owner::Type::kernel, span.id}, span.fenced);
  }

  Machine machine;
  Tuner tuner;

 protected:
  /// Whether Kokkos calls these hooks at all. If so, it declares two inputs as it starts.
  std::atomic<bool> is_connected_{false};
  std::atomic<bool> has_seen_internal_tuning_{false};

 private:
  struct Kernel {
    std::uint64_t id = 0;
    std::uint32_t device = 0;
    std::thread::id thread;
    std::vector<std::size_t> contexts;  ///< Begun inside it, and not ended.
  };

  // These four functions need the lock.

  Kernel* innermost_kernel() {
    const auto kernel = std::find_if(kernels_.rbegin(), kernels_.rend(), [](const Kernel& open) {
      return open.thread == std::this_thread::get_id();
    });
    return kernel != kernels_.rend() ? &*kernel : nullptr;
  }

  const Variable* variable(std::size_t id) const {
    const auto entry = variables_.find(id);
    return entry != variables_.end() ? &entry->second : nullptr;
  }

  std::string goal_text(abi::OptimizationGoal goal) const {
    const Variable* measure = variable(goal.id);
    return (goal.maximizes != 0 ? "maximize " : "minimize ") +
           (measure != nullptr ? measure->name : "an undeclared variable");
  }

  bool is_ended_by_kokkos(std::size_t context) {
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

  std::mutex mutex_;  ///< Guards the rest. Never held while the tuner is called, which may fence.
  std::map<std::size_t, Variable> variables_;
  std::map<std::size_t, abi::OptimizationGoal> goals_;
  std::vector<Kernel> kernels_;
  /// The contexts of the kernel that has just ended, and how many ends are still to come for them.
  std::vector<std::size_t> closing_;
  std::size_t ends_to_come_ = 0;
};

}  // namespace kp::tuning
