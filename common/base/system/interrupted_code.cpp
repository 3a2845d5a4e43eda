#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <exception>

#include "base/system/in_handler.hpp"
#include "base/system/system.hpp"

#if KP_CAN_SAVE_INSIDE_HANDLER
#include <gnu/libc-version.h>
#include <link.h>
#include <sys/syscall.h>
#include <ucontext.h>
#endif

namespace kp {
namespace {

bool was_interrupted(_Unwind_Context* frame) {
  int by_signal = 0;
  _Unwind_GetIPInfo(frame, &by_signal);
  return by_signal != 0;
}

}  // namespace

bool is_in_signal_handler() { return any_stack_frame(was_interrupted); }

#if KP_CAN_SAVE_INSIDE_HANDLER

namespace {

struct CodeSegment {
  std::uintptr_t known_function = 0;
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
};

/// The C library, an allocator that replaces its own, the C++ library, and the core.
std::array<CodeSegment, 4> runtime_code;

/// The versions of `memcpy`, `memmove` and `memset` that glibc has picked for this processor.
std::array<std::uintptr_t, 3> copy_functions;

/// The registers that tell what a thread was doing.
struct Registers {
  std::uintptr_t next_instruction = 0;
  std::intptr_t result = 0;       ///< Of a system call that has returned.
  std::intptr_t number = 0;       ///< Of one that is about to start or restart.
  bool may_be_on_memory = false;  ///< The call that has returned may be the allocator's.
  /// In a function with no stack frame: the return address, or where on the stack it is.
  std::uintptr_t link = 0;
};

/// The allocator makes these calls halfway through its work, and `fork` holds all its locks.
bool is_allocators_call(std::intptr_t number) {
  constexpr std::array<std::intptr_t, 7> calls{SYS_brk,     SYS_mmap,     SYS_munmap, SYS_mremap,
                                               SYS_madvise, SYS_mprotect, SYS_clone};
  return std::count(calls.begin(), calls.end(), number) > 0;
}

#ifdef __x86_64__

constexpr std::array<unsigned char, 2> system_call_instruction{0x0f, 0x05};

/// The result overwrites the call's number. But each of the allocator's calls takes an address
/// first, or takes null and returns one. Descriptors and process ids are below any address.
Registers registers_from(std::uintptr_t rip, std::intptr_t rax, std::intptr_t rdi,
                         std::uintptr_t rsp) {
  constexpr std::intptr_t lowest_address = 0x400000;
  return {rip, rax, rax, (rdi != 0 ? rdi : rax) >= lowest_address, rsp};
}

Registers registers_in(const mcontext_t& saved) {
  return registers_from(static_cast<std::uintptr_t>(saved.gregs[REG_RIP]), saved.gregs[REG_RAX],
                        saved.gregs[REG_RDI], static_cast<std::uintptr_t>(saved.gregs[REG_RSP]));
}

Registers registers_in(_Unwind_Context* frame) {
  return registers_from(_Unwind_GetIP(frame), static_cast<std::intptr_t>(_Unwind_GetGR(frame, 0)),
                        static_cast<std::intptr_t>(_Unwind_GetGR(frame, 5)), _Unwind_GetCFA(frame));
}

std::uintptr_t return_address(const Registers& registers) {
  return *reinterpret_cast<std::uintptr_t*>(registers.link);  // NOLINT(performance-no-int-to-ptr)
}

#else

constexpr std::array<unsigned char, 4> system_call_instruction{0x01, 0x00, 0x00, 0xd4};

Registers registers_from(std::uintptr_t pc, std::uintptr_t x0, std::uintptr_t x8,
                         std::uintptr_t x30) {
  const auto number = static_cast<std::intptr_t>(x8);
  return {pc, static_cast<std::intptr_t>(x0), number, is_allocators_call(number), x30};
}

Registers registers_in(const mcontext_t& saved) {
  return registers_from(saved.pc, saved.regs[0], saved.regs[8], saved.regs[30]);
}

Registers registers_in(_Unwind_Context* frame) {
  return registers_from(_Unwind_GetIP(frame), _Unwind_GetGR(frame, 0), _Unwind_GetGR(frame, 8),
                        _Unwind_GetGR(frame, 30));
}

std::uintptr_t return_address(const Registers& registers) { return registers.link; }

#endif

Registers interrupted_registers(const void* context) {
  if (context != nullptr) return registers_in(static_cast<const ucontext_t*>(context)->uc_mcontext);
  Registers registers;
  any_stack_frame([&](_Unwind_Context* frame) {
    if (was_interrupted(frame)) registers = registers_in(frame);
    return was_interrupted(frame);
  });
  return registers;
}

const CodeSegment* runtime_code_at(std::uintptr_t address) {
  for (const CodeSegment& code : runtime_code) {
    if (address >= code.begin && address < code.end) return &code;
  }
  return nullptr;
}

/// No symbol gives these functions' sizes, but their neighbours are harmless string functions too.
bool is_in_copy_function(std::uintptr_t address) {
  constexpr std::uintptr_t margin = 4096;
  return std::any_of(copy_functions.begin(), copy_functions.end(), [&](std::uintptr_t start) {
    return address + margin / 4 >= start && address < start + margin;
  });
}

bool is_system_call(const CodeSegment& code, std::uintptr_t address) {
  const std::size_t size = system_call_instruction.size();
  const auto* bytes = reinterpret_cast<const void*>(address);  // NOLINT(performance-no-int-to-ptr)
  return address >= code.begin && address + size <= code.end &&
         std::memcmp(bytes, system_call_instruction.data(), size) == 0;
}

int note_code_segments(dl_phdr_info* library, std::size_t /*size*/, void* /*unused*/) {
  // If the allocator is part of the program, nothing tells it from the rest of the program.
  if (*library->dlpi_name == '\0') return 0;
  for (int index = 0; index < library->dlpi_phnum; ++index) {
    const auto& segment = library->dlpi_phdr[index];
    const std::uintptr_t begin = library->dlpi_addr + segment.p_vaddr;
    const std::uintptr_t end = begin + segment.p_memsz;
    for (CodeSegment& code : runtime_code) {
      if (segment.p_type == PT_LOAD && code.known_function >= begin && code.known_function < end)
        code = {code.known_function, begin, end};
    }
  }
  return 0;
}

}  // namespace

std::uintptr_t interrupted_address(const void* context) {
  return interrupted_registers(context).next_instruction;
}

void locate_runtime_libraries() {
  const auto at = [](auto* function) {
    return CodeSegment{reinterpret_cast<std::uintptr_t>(function)};
  };
  runtime_code = {at(gnu_get_libc_version), at(std::malloc), at(std::get_terminate),
                  at(note_code_segments)};
  copy_functions = {at(std::memcpy).known_function, at(std::memmove).known_function,
                    at(std::memset).known_function};
  dl_iterate_phdr(note_code_segments, nullptr);
}

bool may_have_interrupted_heap_or_record(const void* context) {
  const Registers registers = interrupted_registers(context);
  const std::uintptr_t next = registers.next_instruction;
  const CodeSegment* code = runtime_code_at(next);
  if (code == nullptr) return false;
  // A `deep_copy` can stay there for seconds. So can `realloc`, which then holds the heap's lock.
  if (is_in_copy_function(next)) return runtime_code_at(return_address(registers)) != nullptr;
  // The kernel steps back to a waiting call that it will restart, and fails any other with EINTR.
  if (is_system_call(*code, next)) return is_allocators_call(registers.number);
  if (!is_system_call(*code, next - system_call_instruction.size())) return true;
  return registers.result != -EINTR && registers.may_be_on_memory;
}

#else

void locate_runtime_libraries() {}

bool may_have_interrupted_heap_or_record(const void* /*context*/) { return false; }

#endif

}  // namespace kp
