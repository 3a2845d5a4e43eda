// What kp makes of the calls of CUDA's driver, through which the runtime and libraries such as
// cuBLAS all go.
#pragma once

#include <cupti_callbacks.h>

#include <atomic>
#include <string_view>

#include "base/system/system_threads.hpp"
#include "base/text/strings.hpp"

namespace kp {

enum class DriverCall : std::uint8_t {
  ignored,
  launch_kernel,
  other_gpu_work,
  allocation,
  // Only the `DetachGuard` needs these two.
  wait_for_gpu,
  other,
};

constexpr bool queues_work(DriverCall call) {
  return call == DriverCall::launch_kernel || call == DriverCall::other_gpu_work;
}

constexpr bool is_timed_or_traced(DriverCall call) {
  return queues_work(call) || call == DriverCall::allocation;
}

inline DriverCall driver_call_named(std::string_view function) {
  const auto is = [&](std::string_view prefix) { return starts_with(function, prefix); };
  if (function == "cuLaunchKernel" || function == "cuLaunchKernel_ptsz")
    return DriverCall::launch_kernel;
  if (is("cuMemAlloc") || is("cuMemHostAlloc")) return DriverCall::allocation;
  if ((is("cuLaunch") && !is("cuLaunchHostFunc")) || is("cuGraphLaunch") || is("cuMemcpy") ||
      is("cuMemset"))
    return DriverCall::other_gpu_work;
  if (is("cuCtxSynchronize")) return DriverCall::wait_for_gpu;
  // The runtime makes several of these for each launch, and no thread makes only these.
  const bool is_query = is("cuCtxGet") || is("cuCtxSet") || is("cuKernelGet") || is("cuDevice");
  return is_query ? DriverCall::ignored : DriverCall::other;
}

/// Tells when `cuptiFinalize` is safe. By CUPTI's manual, all work must have ended. It must also be
/// the only call in the driver: with other threads launching, it has corrupted the heap even from
/// the exit callback that the manual recommends.
class DetachGuard {
 public:
  /// From any thread's callback.
  void see(DriverCall type, const CUpti_CallbackData& call) {
    see_user(thread_, thread_address(), "several threads call CUDA");
    if (queues_work(type)) {
      see_user(context_, call.context, "the process uses several GPUs or contexts");
      is_idle_ = false;
    } else if (type == DriverCall::wait_for_gpu && call.callbackSite == CUPTI_API_EXIT &&
               (context_ == nullptr || context_ == call.context)) {
      is_idle_ = *static_cast<const CUresult*>(call.functionReturnValue) == CUDA_SUCCESS;
    }
  }

  /// Null, or why it will never be safe.
  const char* hazard_for_this_thread() {
    see_user(thread_, thread_address(), "several threads call CUDA");
    return hazard_;
  }
  bool is_gpu_idle() const { return is_idle_; }

 private:
  void see_user(std::atomic<const void*>& only_user, const void* user, const char* hazard) {
    const void* known = only_user;
    if (known == nullptr && only_user.compare_exchange_strong(known, user)) return;
    if (known != user) hazard_ = hazard;
  }

  std::atomic<const void*> thread_{nullptr};
  std::atomic<const void*> context_{nullptr};
  std::atomic<const char*> hazard_{nullptr};
  std::atomic<bool> is_idle_{false};
};

}  // namespace kp
