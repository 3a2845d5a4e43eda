#pragma once

#include <dlfcn.h>

#include <cstdio>
#include <deque>
#include <string>
#include <vector>

#include "autotuner/tuning_abi.hpp"
#include "kp/detail/tile_request.hpp"
#include "support/mock_kokkos.hpp"

namespace kp::test {

/// Adds to the mock runtime what a Kokkos 4.6 with tuning does, its habits with context ids too.
class MockTuning {
 public:
  using Values = std::vector<abi::VariableValue>;

  explicit MockTuning(MockKokkos& kokkos) : kokkos_(kokkos) {
    kernel_name_ = input("kokkos.kernel_name", abi::ValueType::text);
  }

  /// These return a value of the new variable.
  abi::VariableValue input(const char* name, abi::ValueType type = abi::ValueType::integer) {
    return declare("kokkosp_declare_input_type", name,
                   {type, abi::Category::ordinal, abi::Quantity::unbounded, {}, nullptr});
  }
  abi::VariableValue output(const std::string& name, const abi::VariableInfo& info) {
    return declare("kokkosp_declare_output_type", name.c_str(), info);
  }

  static abi::VariableInfo range(abi::ValueType type, const abi::ValueRange& range) {
    abi::VariableInfo info{type, abi::Category::interval, abi::Quantity::range, {}, nullptr};
    info.range = range;
    return info;
  }
  static abi::VariableInfo integers(std::int64_t lower, std::int64_t upper, std::int64_t step) {
    return range(abi::ValueType::integer, {{lower}, {upper}, {step}, false, false});
  }
  static abi::VariableInfo open_numbers(double lower, double upper, double step) {
    abi::ValueRange bounds{{}, {}, {}, true, true};
    bounds.lower.number = lower;
    bounds.upper.number = upper;
    bounds.step.number = step;
    return range(abi::ValueType::number, bounds);
  }
  static abi::VariableInfo fraction() { return open_numbers(0, 0.999, 0.999 / 15); }

  std::size_t begin_context() {
    call("kokkosp_begin_context", ++context_);
    return context_;
  }
  void declare_goal(const abi::VariableValue& measure, bool maximizes = false) const {
    call("kokkosp_declare_optimization_goal", context_,
         abi::OptimizationGoal{measure.id, maximizes ? 1 : 0});
  }
  Values request(const Values& inputs, Values outputs) const {
    call("kokkosp_request_values", context_, inputs.size(), inputs.data(), outputs.size(),
         outputs.data());
    return outputs;
  }
  void end_context(std::size_t id, const abi::VariableValue& goal = {}) {
    call("kokkosp_end_context", id, goal);
    --context_;
  }

  void undo_stray_end() { ++context_; }

  /// A launch under `--kokkos-tune-internals`, for which Kokkos asks if there are `outputs`.
  Values launch(const std::string& label, Values outputs = {}) {
    const std::uint64_t id = kokkos_.begin_for(label);
    begin_context();
    label.copy(kernel_name_.value.text.data(), 63);
    if (!outputs.empty()) {
      begin_context();
      outputs = request({kernel_name_}, outputs);
    }
    kokkos_.end_for(id);
    const std::size_t inner = context_;
    end_context(inner);
    if (!outputs.empty()) end_context(inner);
    return outputs;
  }

  /// What kp/tuned.hpp does. Returns the tile.
  static detail::TileRequest::Indices tuned_for(MockKokkos& kokkos, detail::TileRequest request) {
    call("kokkosp_kp_tune_tiles_v1", &request);
    kokkos.parallel_for(request.label);
    if (request.state == detail::TileRequest::State::trial)
      call("kokkosp_kp_tune_tiles_v1", &request);
    return request.tile;
  }

 private:
  template <class... Arguments>
  static void call(const char* symbol, Arguments... arguments) {
    reinterpret_cast<void (*)(Arguments...)>(dlsym(RTLD_DEFAULT, symbol))(arguments...);
  }

  abi::VariableValue declare(const char* symbol, const char* name, const abi::VariableInfo& info) {
    abi::VariableInfo& kept = infos_.emplace_back(info);
    call(symbol, name, infos_.size(), &kept);
    return {infos_.size(), {}, &kept};
  }

  MockKokkos& kokkos_;
  std::deque<abi::VariableInfo> infos_;
  abi::VariableValue kernel_name_{};
  std::size_t context_ = 0;
};

/// An application that tunes `name` from 1 to 40, whose goal is least at `best`, and that prints
/// each value that it gets.
inline Application block_tuning(int launches, std::int64_t best = 24, const char* name = "block") {
  return [=](MockKokkos& kokkos) {
    MockTuning tuning(kokkos);
    abi::VariableValue block = tuning.output(name, MockTuning::integers(1, 40, 1));
    block.value.integer = 8;
    abi::VariableValue cost = tuning.input("cost");
    for (int launch = 0; launch < launches; ++launch) {
      const std::size_t context = tuning.begin_context();
      tuning.declare_goal(cost);
      const std::int64_t value = tuning.request({cost}, {block})[0].value.integer;
      std::printf("got %d\n", static_cast<int>(value));
      cost.value.integer = 10 + std::abs(value - best);
      tuning.end_context(context, cost);
    }
  };
}

}  // namespace kp::test
