#include "core/fencer.hpp"

#include "base/failure.hpp"
#include "base/no_cancellation.hpp"
#include "base/system/system.hpp"
#include "kokkos/kokkos_labels.hpp"

namespace kp {

void Fencer::add_function(abi::FenceFunction function) {
  auto* functions = new Functions(*functions_);
  functions->push_back(function);
  functions_ = functions;
}

/// Kokkos does not say which copy is calling, but its library is the nearest on the call stack.
void Fencer::forget_functions_of_caller() {
  auto* others = new Functions(*functions_);
  const bool has_found_caller = any_stack_frame([&](_Unwind_Context* frame) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const void* library = library_of(reinterpret_cast<const void*>(_Unwind_GetIP(frame)));
    const auto is_callers = [&](abi::FenceFunction function) {
      return library_of(reinterpret_cast<const void*>(function)) == library;
    };
    others->erase(std::remove_if(others->begin(), others->end(), is_callers), others->end());
    return others->size() < functions_.get()->size();
  });
  // Fencing a Kokkos that has ended can abort, and a missing fence costs only a warning.
  if (!has_found_caller) others->clear();
  functions_ = others;
}

void Fencer::take_over_from_kokkos(abi::ToolSettings& settings) {
  settings.requires_global_fencing = false;
  owns_fences_ = true;
}

void Fencer::add_back_end(std::uint32_t device, bool is_timed_by_gpu) {
  if (is_timed_by_gpu) timed_back_end_ = device_type(device);
  if (!is_host_device(device))
    least_due_ = is_timed_by_gpu ? FenceRule::if_asynchronous : FenceRule::unless_device_timed;
  threads_.leave_fast_path();
  known_back_ends_ = known_back_ends_ | bit_of(device);  // Last, since readers take no lock.
}

void Fencer::end_device_timing() {
  timed_back_end_ = no_back_end;
  least_due_ = FenceRule::unless_device_timed;
  threads_.leave_fast_path();
}

FenceRule Fencer::rule(ToolChain& chain, Topics topic, std::size_t selectors_passed) const {
  FenceRule wanted = FenceRule::never;
  Topics seen = topic::none;
  for (const LoadedTool& loaded : chain.tools()) {
    if (loaded.selectors_before > selectors_passed || loaded.only_selects) continue;
    seen = topic::kernels | topic::regions;
    if ((loaded.tool->fenced() & ~topic::fences & topic) == 0) continue;
    const bool can_do_without =
        loaded.device_timed != nullptr && loaded.device_timed->prefers_device_times();
    wanted = std::max(wanted,
                      can_do_without ? FenceRule::unless_device_timed : FenceRule::if_asynchronous);
  }
  if (!forced_) return wanted;
  return *forced_ && (wanted != FenceRule::never || (seen & topic) != 0) ? FenceRule::always
                                                                         : FenceRule::never;
}

bool Fencer::fence(const OpenSpan* ending) {
  if (!has_function()) {
    if (owns_fences_) repairs_.note(Repair::no_fence_function);  // Else Kokkos has just fenced.
    return false;
  }
  // From 4.4 on, a host kernel holds a mutex that every global fence takes.
  const bool ends_host_kernel =
      ending != nullptr && ending->is_host_kernel && !ending->is_detached();
  if (threads_.running_host_kernels() > (ends_host_kernel ? 1 : 0)) {
    repairs_.note(Repair::skipped_fence);
    if (ending != nullptr && is_kernel(ending->kind()) && !ending->is_host_kernel)
      has_launch_times_ = true;
    return false;
  }
  const NoCancellation no_cancellation;
  try {
    for (const abi::FenceFunction function : *functions_) function(0);
    return true;
  } catch (...) {
    report_failure("a fence failed");  // The span must still begin or end.
    return false;
  }
}

TimingMethod Fencer::timing_under(FenceRule rule, bool with_device_times) const {
  if (!is_asynchronous()) return TimingMethod::host;
  if (with_device_times && !is_due(FenceRule::unless_device_timed)) return TimingMethod::device;
  const bool fenced = !owns_fences_ || (is_due(rule) && has_function());
  if (!fenced || has_launch_times_) return TimingMethod::launch;
  // Once the GPU has stopped timing, a profile that went by its busy time would show it as idle.
  const bool gpu_still_times = with_device_times && timed_back_end_ != no_back_end;
  return gpu_still_times ? TimingMethod::device : TimingMethod::fenced;
}

}  // namespace kp
