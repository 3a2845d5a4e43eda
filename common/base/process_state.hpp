// What all tools of a process must agree on before they print, write a file or call a library.
#pragma once

#include <string>

#include "kp/api.hpp"

namespace kp {

/// True only for the first caller with that key: for what must happen once in a process.
KP_API bool claim_once(const std::string& key);

/// Whether the tools are finishing because the process exits without `Kokkos::finalize`. Other
/// libraries have then run their destructors, and must not be called.
KP_API bool is_process_exiting();
void note_process_exit();

/// Whether this thread works in the background, or for a signal handler. The application may then
/// be inside `printf` or `setenv`, so kp must keep away from its streams and its environment.
/// A thread's first call may allocate.
bool is_background_work();
void set_background_work(bool is_background);

}  // namespace kp
