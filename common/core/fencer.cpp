#include "core/fencer.hpp"

#include "core/settings.hpp"
#include "model/names.hpp"
#include "model/strings.hpp"

namespace kp {

Fencer::Fencer(ThreadRegistry& threads, Repairs& repairs)
    : threads_(threads), repairs_(repairs), forced_(read_switch(setting::global_fences)) {}

void Fencer::take_over_from_kokkos(abi::ToolSettings& settings) {
  settings.requires_global_fencing = false;
  owns_fences_ = true;
}

void Fencer::notice_default_device(std::string_view name) {
  std::string space = display_name(name);  // Older versions give a mangled type name.
  space.erase(0, space.rfind(':') + 1);
  if (space != "Serial" && space != "OpenMP" && space != "Threads") asynchronous_ = true;
}

FenceRule Fencer::rule(ToolChain& chain, Topics topic, std::size_t reach) const {
  Topics wanted = topic::none;
  Topics seen = topic::none;
  for (const LoadedTool& loaded : chain.tools()) {
    if (loaded.stage > reach || loaded.only_selects) continue;
    wanted |= loaded.tool->fenced() & ~topic::fences;
    seen = topic::kernels | topic::regions;
  }
  if (!forced_) return (wanted & topic) != 0 ? FenceRule::if_asynchronous : FenceRule::never;
  return *forced_ && ((wanted | seen) & topic) != 0 ? FenceRule::always : FenceRule::never;
}

bool Fencer::fence(const OpenSpan* ending) {
  const abi::FenceFunction function = function_;
  if (function == nullptr) {
    if (owns_fences_) repairs_.note(Repair::no_fence_function);  // Else Kokkos has just fenced.
    return false;
  }
  // From 4.4 on, a host kernel holds a mutex that every global fence takes.
  int running = ending != nullptr && ending->is_host_kernel && !ending->is_detached() ? -1 : 0;
  for (const ThreadState* thread = threads_.newest(); thread != nullptr; thread = thread->older) {
    running += thread->spans.running_host_kernels();
  }
  if (running > 0) {
    repairs_.note(Repair::skipped_fence);
    if (ending != nullptr && is_kernel(ending->kind()) && !ending->is_host_kernel)
      has_launch_times_ = true;
    return false;
  }
  try {
    function(0);
    return true;
  } catch (...) {
    report_failure("a fence failed");  // The span must still begin or end.
    return false;
  }
}

TimingMethod Fencer::timing_under(FenceRule rule) const {
  if (!asynchronous_) return TimingMethod::host;
  const bool fenced = !owns_fences_ || (rule != FenceRule::never && has_function());
  return fenced && !has_launch_times_ ? TimingMethod::fenced : TimingMethod::launch;
}

bool Fencer::is_made_for_tools(std::string_view label) const {
  return !owns_fences_ &&
         (label == "Kokkos::Tools::invoke_kokkosp_callback: Kokkos Profile Tool Fence" ||
          label == "Kokkos::Tools::Experimental::Impl::tool_invoked_fence: Tool Requested Fence");
}

}  // namespace kp
