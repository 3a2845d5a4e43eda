#pragma once

#include <chrono>
#include <cstddef>
#include <functional>

namespace kp {

/// For kp's own work. A thread's default is `ulimit -s`, which Fortran users set to gigabytes.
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
