// Saving a run allocates memory and reads kp's record, which is unsafe if a signal has interrupted
// `malloc` or a callback. With these a handler finds out, and waits or takes the risk.
#pragma once

#include <chrono>
#include <climits>  // For __GLIBC__.
#include <csignal>
#include <cstdint>
#include <functional>

/// Whether all of this works here. It needs the processor's registers, Linux's timers and glibc's
/// `makecontext`. Elsewhere the watcher always has a thread.
#if defined(__linux__) && defined(__GLIBC__) && (defined(__x86_64__) || defined(__aarch64__))
#define KP_CAN_SAVE_INSIDE_HANDLER 1
#else
#define KP_CAN_SAVE_INSIDE_HANDLER 0
#endif

namespace kp {

/// Once, before a handler calls `may_have_interrupted_heap_or_record`.
void locate_runtime_libraries();

/// For a signal handler: false if its thread was certainly outside the allocator and outside kp.
/// It is true for most other code of the C and C++ libraries too, but never for a thread that waits
/// in a system call, or that the application has sent into `memcpy` or `memset`. `context` is the
/// handler's third argument, or null if that is not known.
bool may_have_interrupted_heap_or_record(const void* context);

/// Where the signal landed. Only where `KP_CAN_SAVE_INSIDE_HANDLER`.
std::uintptr_t interrupted_address(const void* context);

/// Whether the caller runs below a signal handler. It allocates nothing.
bool is_in_signal_handler();

/// Sends this process a signal after a while, with no thread and no allocation, so a signal handler
/// may use it. Unlike `alarm`, it leaves the application's timers alone.
class SignalTimer {
 public:
  enum class Target : bool { process, this_thread };

  /// False if the system has no timer to give.
  bool start(int signal, std::chrono::nanoseconds delay, Target target);
  /// Each `start` needs one, even if the signal has come.
  void cancel();

  bool has_sent(const siginfo_t& info) const {
    return info.si_code == SI_TIMER && info.si_value.sival_ptr == this;
  }

 private:
  int id_ = -1;
};

/// For kp's work. A thread's default stack is `ulimit -s`, which Fortran users set to gigabytes.
constexpr std::size_t own_stack_bytes = std::size_t{8} << 20U;

/// A signal often lands where `malloc` grows or shrinks the heap, and then the heap cannot grow
/// again. This sets some memory aside, untouched, which the next guarded call frees for its work.
void reserve_heap_for_guarded_call();

/// For a signal handler that has no other thread to do its work. The heap may be damaged or locked,
/// and the handler's stack may be tiny. So this runs `work` on a stack of its own, and abandons it
/// if it crashes or outlasts `deadline`: the process must still end as the application meant it to.
/// Returns whether `work` came to its end. The caller has blocked all signals.
bool call_guarded(const std::function<void()>& work, std::chrono::seconds deadline);

}  // namespace kp
