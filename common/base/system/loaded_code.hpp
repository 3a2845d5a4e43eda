// What the dynamic loader and the unwinder know of this process's code. Both take the loader's
// lock, so no signal handler may call these, nor a thread that holds a lock which a handler needs.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "kp/api.hpp"

namespace kp {

/// The program or a shared library.
struct LoadedModule {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
  std::uintptr_t bias = 0;  ///< What the loader has added to the addresses in the file.
  bool is_program = false;
  std::string path;       ///< Absolute, unless the module has no file.
  std::string real_path;  ///< The same with no link or `..`, where the kernel tells.
  std::string build_id;   ///< See base/system/file_identity.hpp.
};

/// Grows with each library that is loaded or unloaded. It is cheap to read.
KP_API std::uint64_t loader_generation();

/// In the order of their addresses. Empty on a system without ELF.
KP_API std::vector<LoadedModule> loaded_modules();

/// The start of the function that holds `address`, by the tables for unwinding, or else 0.
KP_API std::uintptr_t function_start(std::uintptr_t address);

/// Unwinding takes microseconds, and mostly finds a stack that it has found before. This notes
/// where that stack's return addresses lie, so that a few loads can tell it again.
class StackFingerprint {
 public:
  /// `frame` is `__builtin_frame_address(0)` of a function that is running. All above it counts.
  explicit StackFingerprint(const void* frame = nullptr) : frame_(frame) {}

  /// The next `most` calls of `add` do not allocate.
  void reserve(std::size_t most) { slots_.reserve(most); }
  /// Innermost first. `stack_pointer` is the caller's, as it was before the call.
  void add(std::uintptr_t stack_pointer, std::uintptr_t return_address);
  /// Always false on a processor that keeps its return addresses elsewhere than x86 does.
  KP_API bool matches(const void* frame) const;

 private:
  const void* frame_;
  std::vector<std::pair<const std::uintptr_t*, std::uintptr_t>> slots_;
};

/// An address within the call instruction of each of this thread's innermost frames. A return
/// address would not do: it often belongs to the next line.
KP_API std::vector<std::uintptr_t> call_addresses(std::size_t most, StackFingerprint& fingerprint);

}  // namespace kp
