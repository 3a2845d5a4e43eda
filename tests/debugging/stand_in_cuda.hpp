// A stand-in for CUDA's driver. The host cannot read its device addresses, and it aborts on a copy
// that leaves an allocation or has no context.
#pragma once

#include <cstddef>
#include <cstdint>

namespace kp::test::cuda {

/// Makes `storage` device memory, and returns its address there. Memory from a pool has no context.
std::uintptr_t add_allocation(void* storage, std::size_t bytes, bool is_from_pool);

/// As a kernel that is still running: the word arrives in `storage` when the context is
/// synchronized.
void write_later(std::uint64_t* storage, std::uint64_t word);

/// As after an illegal access, each later synchronization and copy fails.
void fail_from_now_on();

/// How many contexts have been pushed and not popped.
int context_depth();

}  // namespace kp::test::cuda
