// MPI libraries differ in their types, but a handle is always an integer or a pointer. On x86-64
// and 64-bit Arm Linux each such argument takes one register or one word of the stack, which the
// caller cleans up. So a function that passes on 13 words, as many as any MPI function has, can
// stand in for all of them, with no `mpi.h`.
#pragma once

#include <cstdint>
#include <string_view>

namespace kp {

/// The address of a function that calls `target`, and times that as the MPI function `name`. The
/// same two give the same wrapper, so pointers that were equal stay equal. Throws if no wrapper is
/// left. Neither function is for several threads at once.
std::uintptr_t mpi_wrapper_for(std::string_view name, std::uintptr_t target);

bool is_mpi_wrapper(std::uintptr_t address);

}  // namespace kp
