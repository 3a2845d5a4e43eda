// What a signal has interrupted. Saving a run allocates memory and reads kp's record, so it is not
// safe while the interrupted thread is halfway through `malloc` or through a callback.
#pragma once

#include <climits>  // For __GLIBC__.

/// Whether `may_have_interrupted_heap_or_record`, `SignalTimer` and `call_guarded` work here. They
/// need the processor's registers, Linux's timers and glibc's `makecontext`.
#if defined(__linux__) && defined(__GLIBC__) && (defined(__x86_64__) || defined(__aarch64__))
#define KP_CAN_SAVE_INSIDE_HANDLER 1
#else
#define KP_CAN_SAVE_INSIDE_HANDLER 0
#endif

namespace kp {

/// Once, before any handler can ask the next question.
void locate_runtime_libraries();

/// For a signal handler: false if its thread was certainly outside the allocator and outside kp.
/// It is true for most other code of the C and C++ libraries too, but never for a thread that waits
/// in a system call, or that the application has sent into `memcpy` or `memset`. `context` is the
/// handler's third argument, or null if that is not known.
bool may_have_interrupted_heap_or_record(const void* context);

/// Whether the caller runs below a signal handler. It allocates nothing.
bool is_in_signal_handler();

}  // namespace kp
