// A library that calls MPI, as a Python module does.
#include "fake_mpi.hpp"

extern "C" KP_API int barrier(void (*inside)()) { return MPI_Barrier(inside); }

extern "C" KP_API int accumulate() {
  return MPI_Rget_accumulate(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13L << 32);
}

// The linker gives a function whose address is taken no lazy slot.
#ifdef KP_TAKES_ADDRESS
extern "C" KP_API void* address_of_barrier() { return reinterpret_cast<void*>(MPI_Barrier); }
#endif
