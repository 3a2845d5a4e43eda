// What the core asks of the process, which differs between operating systems.
#pragma once

#include <unwind.h>

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "kp/api.hpp"

namespace kp {

/// The most physical memory that this program has held, in units of 1024 bytes.
KP_API std::uint64_t process_peak_kb();

/// Gives the system the pages that have been freed on any thread's heap, where that is possible.
void release_free_memory();

std::string host_name();

/// The start of the library or program that holds `address`, or null.
const void* library_of(const void* address);

/// Whether `test(_Unwind_Context*)` holds for a frame of this thread's stack, from the innermost
/// outwards. It allocates nothing.
template <class Test>
bool any_stack_frame(Test test) {
  std::pair<Test&, bool> search{test, false};
  const auto look_at = [](_Unwind_Context* frame, void* state) {
    auto& so_far = *static_cast<std::pair<Test&, bool>*>(state);
    so_far.second = so_far.first(frame);
    return so_far.second ? _URC_END_OF_STACK : _URC_NO_REASON;
  };
  _Unwind_Backtrace(look_at, &search);
  return search.second;
}

/// Whether the program was linked with `-static`. It can still open a library, but glibc then gives
/// that no thread-local storage, and so no exceptions either.
bool is_static_program();

/// As the process was started, before Kokkos removed its flags. Empty if it cannot be read.
KP_API std::vector<std::string> command_line();

}  // namespace kp
