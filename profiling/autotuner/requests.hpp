// The two ways to ask the tuner: through kp/tuned.hpp, and through Kokkos's `request_values`.
#pragma once

#include <optional>

#include "autotuner/machine.hpp"
#include "autotuner/tuner.hpp"
#include "autotuner/variable.hpp"
#include "kp/detail/tile_request.hpp"

namespace kp::tuning {

/// Serves a call from kp/tuned.hpp, before or after its launch.
void serve_tile_request(detail::TileRequest& request, Tuner& tuner, const Machine& machine);

/// One call of `request_values`.
struct ValueRequest {
  struct Input {
    const Variable* variable;
    Value value;
  };

  struct Output {
    const Variable* variable;
    abi::VariableValue* slot;
  };

  std::vector<Input> inputs;
  std::vector<Output> outputs;
  std::string goal;  ///< Empty if the context has none.
  /// These two are of the kernel which this thread is launching, if any.
  std::optional<std::uint64_t> kernel_id;
  std::uint32_t device = 0;
};

void serve_value_request(std::size_t context, ValueRequest request, Tuner& tuner,
                         const Machine& machine);

}  // namespace kp::tuning
