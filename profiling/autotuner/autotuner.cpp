#include <dlfcn.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>

#include "autotuner/hooks.hpp"
#include "autotuner/requests.hpp"
#include "base/settings.hpp"
#include "base/text/strings.hpp"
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

/// A process can hold several copies of Kokkos, and a request does not say whose it is.
std::atomic<bool> has_sound_kokkos{false};
std::atomic<bool> has_faulty_kokkos{false};

/// Ends the process if this output is one by which Kokkos is about to ask for tiles, unless that
/// Kokkos is known to count them right or the user trusts it. A faulty Kokkos miscounts whatever
/// the tool answers. This uses none of the tool's state, so it holds even after the tool has failed
/// or the process has forked.
void stop_if_tiles_are_unsafe(const char* name, const abi::VariableInfo& info) noexcept {
  if (!ends_with(name, "_tile_size_0") || (has_sound_kokkos && !has_faulty_kokkos)) return;
  try {
    const Variable variable = Variable::output(name, info);
    if (variable.role != Variable::Role::tile_size) return;
    if (read_switch(setting::tuner_trust_tiles).value_or(false)) return;
    warn("stopping before the kernel \"" + printable_label(variable.kernel) +
         "\" runs. Kokkos is asking the autotuner for its MDRange tiles, and miscounts tiles that "
         "come from a tool: the kernel would visit points many times or not at all, and give "
         "wrong results.");
    warn(
        "either run without --kokkos-tune-internals and KOKKOS_TUNE_INTERNALS, or give this "
        "policy all its tile sizes, or launch it with kp::tuned_for or kp::tuned_reduce from "
        "kp/tuned.hpp, or use Kokkos 5.2.2 or later. If you know that your Kokkos has the fault "
        "fixed, set " +
        std::string(setting::tuner_trust_tiles.variable) + "=on.");
  } catch (...) {
    std::fputs("kp: stopping, because Kokkos would miscount the tiles that it asks for\n", stderr);
  }
  // Exit handlers would finalize Kokkos inside a launch, and `abort` would dump a core per rank.
  std::fflush(nullptr);
  std::_Exit(EXIT_FAILURE);
}

class Autotuner : public Hooks {
 public:
  Autotuner() : Hooks([] { return wait_for_devices(definition()); }) { make_library_global(); }

  void start(const Startup& startup) override { position_ = startup.position; }
  void metadata(std::string_view key, std::string_view value) override {
    machine.notice(key, value);
    if (key != kokkos_version_key) return;
    (recounts_tiles(value) ? has_sound_kokkos : has_faulty_kokkos) = true;
  }

  void finish() override {
    const std::string table = tuner.finish();
    print(!table.empty() ? table
                         : "\nAutotuner: nothing was tuned. No kernel with tiles to choose came "
                           "through kp/tuned.hpp, and " +
                               std::string(why_kokkos_did_not_ask()) + ".\n");
  }

 private:
  const char* why_kokkos_did_not_ask() const {
    if (position_ > 0) return "Kokkos asks only the first tool in the list, which this is not";
    if (!is_connected_) return "Kokkos was built without Kokkos_ENABLE_TUNING";
    if (!has_seen_internal_tuning_) {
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
  with_autotuner([&](Autotuner& tool) { tool.declare(id, {printable(name), info->type}); });
}

KP_API void kokkosp_declare_output_type(const char* name, std::size_t id, abi::VariableInfo* info) {
  stop_if_tiles_are_unsafe(name, *info);
  with_autotuner([&](Autotuner& tool) { tool.declare(id, Variable::output(name, *info)); });
}

KP_API void kokkosp_declare_optimization_goal(std::size_t context, abi::OptimizationGoal goal) {
  with_autotuner([&](Autotuner& tool) { tool.declare_goal(context, goal); });
}

KP_API void kokkosp_begin_context(std::size_t context) {
  with_autotuner([&](Autotuner& tool) { tool.begin_context(context); });
}

KP_API void kokkosp_request_values(std::size_t context, std::size_t input_count,
                                   const abi::VariableValue* inputs, std::size_t output_count,
                                   abi::VariableValue* outputs) {
  with_autotuner([&](Autotuner& tool) {
    tool.request(context, {inputs, inputs + input_count}, output_count, outputs);
  });
}

KP_API void kokkosp_end_context(std::size_t context, abi::VariableValue goal_value) {
  with_autotuner([&](Autotuner& tool) { tool.end_context(context, goal_value); });
}

}  // extern "C"
}  // namespace kp::tuning
