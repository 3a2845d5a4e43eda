#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "autotuner/value_question.hpp"
#include "kp/events.hpp"

namespace kp::tuning {

/// Follows Kokkos's tuning callbacks, and tells its contexts from the application's.
///
/// Kokkos opens contexts between a kernel's begin and its launch, and ends them after the kernel's
/// end, with ids that repeat, drift, and can equal the application's. So its trials are timed to
/// the kernel's end, and its `end_context` calls are only recognized in order to be dropped.
class Hooks {
 public:
  Hooks(Tuner& tuner, const Machine& machine) : tuner_(tuner), machine_(machine) {}

  void declare(std::size_t id, Variable variable);
  void declare_goal(std::size_t context, abi::OptimizationGoal goal);
  void begin_context(std::size_t context);
  void request(std::size_t context, const std::vector<abi::VariableValue>& inputs,
               std::size_t output_count, abi::VariableValue* outputs);
  void end_context(std::size_t context, const abi::VariableValue& goal_value);

  void begin_kernel(const Span& span);
  void end_kernel(const Span& span);

  /// Whether Kokkos calls these hooks at all. If so, it declares two inputs as it starts.
  bool is_connected() const { return is_connected_; }
  bool has_seen_internal_tuning() const { return has_seen_internal_tuning_; }

 private:
  struct Kernel {
    std::uint64_t id = 0;
    std::uint32_t device = 0;
    std::thread::id thread;
    std::vector<std::size_t> contexts;  ///< Begun inside it, and not ended.
  };

  /// These need the lock.
  Kernel* innermost_kernel();
  const Variable* variable(std::size_t id) const;
  std::string goal_text(abi::OptimizationGoal goal) const;
  bool is_ended_by_kokkos(std::size_t context);

  Tuner& tuner_;
  const Machine& machine_;
  std::atomic<bool> is_connected_{false};
  std::atomic<bool> has_seen_internal_tuning_{false};

  std::mutex mutex_;  ///< Guards the rest. Never held while the tuner is called, which may fence.
  std::map<std::size_t, Variable> variables_;
  std::map<std::size_t, abi::OptimizationGoal> goals_;
  std::vector<Kernel> kernels_;
  /// The contexts of the kernel that has just ended, and how many ends are still to come for them.
  std::vector<std::size_t> closing_;
  std::size_t ends_to_come_ = 0;
};

}  // namespace kp::tuning
