#include <dlfcn.h>

#include "autotuner/hooks.hpp"
#include "autotuner/tiles.hpp"
#include "core/tools_state.hpp"
#include "kokkos/metadata.hpp"
#include "kp/output.hpp"
#include "tool-support/builtin_tool.hpp"

namespace kp::tuning {
namespace {

const ToolDefinition& definition();

/// The core opens all tools but the first locally, where kp/tuned.hpp would not find this one.
void make_library_global() {
  Dl_info library{};
  if (dladdr(&definition(), &library) == 0 ||
      dlopen(library.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL) == nullptr) {
    warn("the autotuner cannot open its own library, so kp/tuned.hpp may not find it");
  }
}

class Autotuner : public Tool {
 public:
  Autotuner() { make_library_global(); }

  Topics topics() const override { return topic::kernels; }
  void start(const Startup& startup) override { position_ = startup.position; }
  void metadata(std::string_view key, std::string_view value) override {
    machine.notice(key, value);
    if (key == kokkos_version_key) notice_kokkos_version(value);
  }
  void begin(const Span& span) override { hooks.begin_kernel(span); }
  void end(const Span& span) override { hooks.end_kernel(span); }

  void finish() override {
    const std::string table = tuner.finish();
    print(!table.empty() ? table
                         : "\nAutotuner: nothing was tuned. No kernel with tiles to choose came "
                           "through kp/tuned.hpp, and " +
                               std::string(why_kokkos_did_not_ask()) + ".\n");
  }

  Machine machine;
  Tuner tuner{[] { return wait_for_devices(definition()); }};
  Hooks hooks{tuner, machine};

 private:
  const char* why_kokkos_did_not_ask() const {
    if (position_ > 0) return "Kokkos asks only the first tool in the list, which this is not";
    if (!hooks.is_connected()) return "Kokkos was built without Kokkos_ENABLE_TUNING";
    if (!hooks.has_seen_internal_tuning()) {
      return "Kokkos asks for its own policies only with --kokkos-tune-internals";
    }
    return "no policy left its tiles, team size or occupancy open";
  }

  int position_ = 0;
};

/// Runs `work(Autotuner&)` as a callback.
template <class Work>
void with_autotuner(Work work) noexcept {
  call_tool(definition(), [&work](Tool& tool) { work(static_cast<Autotuner&>(tool)); });
}

}  // namespace
}  // namespace kp::tuning

KP_DEFINE_BUILTIN_TOOL(
    kp::tuning::Autotuner, "autotuner",
    "Chooses tile sizes, team sizes and declared variables while the application runs.");

namespace kp::tuning {
namespace {

const ToolDefinition& definition() { return kp_this_tool; }

}  // namespace

extern "C" {

KP_API void kokkosp_kp_tune_tiles_v1(detail::TileRequest* request) {
  with_autotuner([&](Autotuner& tool) { serve_tile_request(*request, tool.tuner, tool.machine); });
}

KP_API void kokkosp_declare_input_type(const char* name, std::size_t id, abi::VariableInfo* info) {
  with_autotuner([&](Autotuner& tool) { tool.hooks.declare(id, Variable::input(name, *info)); });
}

KP_API void kokkosp_declare_output_type(const char* name, std::size_t id, abi::VariableInfo* info) {
  stop_if_tiles_are_unsafe(name, *info);
  with_autotuner([&](Autotuner& tool) { tool.hooks.declare(id, Variable::output(name, *info)); });
}

KP_API void kokkosp_declare_optimization_goal(std::size_t context, abi::OptimizationGoal goal) {
  with_autotuner([&](Autotuner& tool) { tool.hooks.declare_goal(context, goal); });
}

KP_API void kokkosp_begin_context(std::size_t context) {
  with_autotuner([&](Autotuner& tool) { tool.hooks.begin_context(context); });
}

KP_API void kokkosp_request_values(std::size_t context, std::size_t input_count,
                                   const abi::VariableValue* inputs, std::size_t output_count,
                                   abi::VariableValue* outputs) {
  with_autotuner([&](Autotuner& tool) {
    tool.hooks.request(context, {inputs, inputs + input_count}, output_count, outputs);
  });
}

KP_API void kokkosp_end_context(std::size_t context, abi::VariableValue goal_value) {
  with_autotuner([&](Autotuner& tool) { tool.hooks.end_context(context, goal_value); });
}

}  // extern "C"
}  // namespace kp::tuning
