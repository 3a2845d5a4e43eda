#include <unistd.h>
#ifdef __linux__
#include <sys/syscall.h>
#endif

#include <algorithm>
#include <array>
#include <stdexcept>

#include "view-check/memory.hpp"

namespace kp::view_check {
namespace {

std::uint64_t* words_at(std::uintptr_t address) {
  return reinterpret_cast<std::uint64_t*>(address);  // NOLINT(performance-no-int-to-ptr)
}

class HostMemory final : public Memory {
 public:
  void probe(std::uintptr_t address, std::size_t words) override {
    std::uint64_t word = 0;
    if (!try_reading(address, &word, sizeof word) ||
        !try_reading(address + (words - 1) * sizeof word, &word, sizeof word))
      throw std::runtime_error("its address cannot be read");
  }

  void wait(std::uintptr_t /*address*/) override {}

  const std::uint64_t* read(std::uintptr_t address, std::size_t /*words*/) override {
    return words_at(address);
  }

  void fill(std::uintptr_t address, std::size_t words, std::uint64_t value) override {
    std::fill_n(words_at(address), words, value);
  }
};

}  // namespace

std::unique_ptr<Memory> host_memory() { return std::make_unique<HostMemory>(); }

// Given a bad address, a system call fails where a load would crash. Containers often forbid
// `process_vm_readv`, so the bytes go through a pipe.
bool try_reading(std::uintptr_t address, void* copy, std::size_t bytes) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) return false;
#ifdef __linux__
  // AddressSanitizer's `write` would end the program if the address is that of freed memory.
  const ssize_t written = syscall(SYS_write, ends[1], address, bytes);
#else
  const ssize_t written = write(ends[1], words_at(address), bytes);
#endif
  const bool is_copied =
      written == static_cast<ssize_t>(bytes) && read(ends[0], copy, bytes) == written;
  for (const int end : ends) close(end);
  return is_copied;
}

}  // namespace kp::view_check
