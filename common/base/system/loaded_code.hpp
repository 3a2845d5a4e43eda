// What the dynamic loader and the unwinder know of this process's code. Both take the loader's
// lock, so no signal handler may call these, nor a thread that holds a lock which a handler needs.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kp/api.hpp"

namespace kp {

/// The program or a shared library.
struct LoadedModule {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
  std::uintptr_t bias = 0;  ///< What the loader has added to the addresses in the file.
  bool is_program = false;
  std::string path;      ///< Absolute, unless the module has no file.
  std::string build_id;  ///< See base/system/file_identity.hpp.
};

/// Grows with each library that is loaded or unloaded. It is cheap to read.
KP_API std::uint64_t loader_generation();

/// In the order of their addresses. Empty on a system without ELF.
KP_API std::vector<LoadedModule> loaded_modules();

/// The start of the function that holds `address`, by the tables for unwinding, or else 0.
KP_API std::uintptr_t function_start(std::uintptr_t address);

/// An address within the call instruction of each of this thread's innermost frames. A return
/// address would not do: it often belongs to the next line.
KP_API std::vector<std::uintptr_t> call_addresses(std::size_t most);

}  // namespace kp
