#pragma once

#include <optional>

#include "autotuner/machine.hpp"
#include "autotuner/tuner.hpp"
#include "autotuner/variable.hpp"

namespace kp::tuning {

/// One call of `request_values`.
class ValueQuestion : public Question {
 public:
  struct Input {
    const Variable* variable;
    Value value;
  };

  struct Output {
    const Variable* variable;
    abi::VariableValue* slot;
  };

  /// `device` is that of the kernel which this thread is launching, if any. `goal` may be empty.
  ValueQuestion(std::vector<Input> inputs, std::vector<Output> outputs,
                std::optional<std::uint32_t> device, std::string goal, const Machine& machine);

  /// Whether Kokkos is asking for that kernel, and not the application.
  bool is_from_kokkos() const { return subject_ != Subject::variables; }

  /// Kokkos's own defaults are the ends of its lists, such as tiles of 1, and far from what it
  /// does with no tuner. This puts more sensible ones in their place.
  void replace_poor_defaults();

  void identify(std::string& bytes) const override;
  std::string kernel() const override;
  Specification specify() const override;
  void answer(const Values& values) override;

 private:
  std::vector<Input> inputs_;
  std::vector<Output> outputs_;
  Subject subject_ = Subject::variables;
  std::uint32_t device_ = 0;  ///< If Kokkos asks.
  std::string goal_;
  const Machine& machine_;
};

}  // namespace kp::tuning
