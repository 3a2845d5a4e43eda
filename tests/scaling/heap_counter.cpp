// Preloaded into a program, this prints at its exit the most bytes that were on the heap at once.
// glibc's own libmemusage aborts if a thread frees a block while the process exits.
#include <malloc.h>

#include <atomic>
#include <cstdio>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): glibc's names
extern "C" {
void* __libc_malloc(std::size_t bytes);
void* __libc_calloc(std::size_t count, std::size_t bytes);
void* __libc_realloc(void* block, std::size_t bytes);
void* __libc_memalign(std::size_t alignment, std::size_t bytes);
void __libc_free(void* block);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace {

std::atomic<long> live_bytes{0};
std::atomic<long> peak_bytes{0};

void* counted(void* block) {
  const long live = live_bytes += static_cast<long>(malloc_usable_size(block));
  long peak = peak_bytes;
  while (live > peak && !peak_bytes.compare_exchange_weak(peak, live)) {
  }
  return block;
}

void* uncounted(void* block) {
  live_bytes -= static_cast<long>(malloc_usable_size(block));
  return block;
}

[[gnu::destructor]] void print_peak() {
  std::fprintf(stderr, "heap peak: %ld\n", peak_bytes.load());
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved
extern "C" {
void* malloc(std::size_t bytes) noexcept { return counted(__libc_malloc(bytes)); }
void* calloc(std::size_t count, std::size_t bytes) noexcept {
  return counted(__libc_calloc(count, bytes));
}
void* realloc(void* block, std::size_t bytes) noexcept {
  return counted(__libc_realloc(uncounted(block), bytes));
}
void* aligned_alloc(std::size_t alignment, std::size_t bytes) noexcept {
  return counted(__libc_memalign(alignment, bytes));
}
void free(void* block) noexcept { __libc_free(uncounted(block)); }
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
