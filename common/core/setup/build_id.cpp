#include "core/setup/build_id.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "base/failure.hpp"
#include "base/process_state.hpp"
#include "base/text/strings.hpp"

namespace kp {
namespace {

/// Each name, and how its summary starts: somebody else's tool may have the same name.
constexpr std::array<std::pair<std::string_view, std::string_view>, 21> tools_of_first_release{{
    {"autotuner", "Chooses tile sizes, team"},
    {"chrome-tracing", "Writes a timeline to"},
    {"highwater-mark", "Prints the most physical"},
    {"highwater-mark-mpi", "Prints the highest, lowest"},
    {"kernel-filter", "Lets the tools after"},
    {"kernel-logger", "Prints each kernel, fence,"},
    {"kernel-timer", "Times each kernel and"},
    {"kernel-timer-json", "Times each kernel. Writes"},
    {"kokkos-sampler", "Lets the tools after"},
    {"memory-events", "Logs each allocation, free"},
    {"memory-usage", "Logs each space's usage"},
    {"nvtx-connector", "Shows kernels, regions, sections,"},
    {"nvtx-focused-connector", "Runs NVIDIA's profiler only"},
    {"papi-connector", "Reads PAPI's counters for"},
    {"perfetto-connector", "Writes a timeline in"},
    {"profile", "Records time, memory, copies"},
    {"roctx-connector", "Shows kernels, regions, sections,"},
    {"space-time-stack", "Prints time as a"},
    {"systemtap-connector", "Offers each event as"},
    {"vtune-connector", "Shows each kernel as"},
    {"vtune-focused-connector", "Lets VTune collect only"},
}};

/// A tool of this build makes this claim as it loads, so the claim is free only for other tools.
bool claim_check_of(const ToolDefinition* tool) {
  return claim_once("build of " + std::to_string(reinterpret_cast<std::uintptr_t>(tool)));
}

}  // namespace

bool is_build_of_core(const char* build_id, const ToolDefinition* tool) noexcept {
  if (std::string_view(build_id) != kp_build_id) return false;
  contain_failure([&] { claim_check_of(tool); });
  return true;
}

bool is_tool_of_first_release(const ToolDefinition& tool) {
  const auto is_same = [&](const auto& known) {
    return known.first == tool.name && starts_with(tool.summary, known.second);
  };
  return claim_check_of(&tool) &&
         std::any_of(tools_of_first_release.begin(), tools_of_first_release.end(), is_same);
}

}  // namespace kp
