// A stand-in for MPI, with real names and arguments that suit the tests.
#pragma once

#include "kp/api.hpp"

extern "C" {

/// Runs `inside`, if that is not null, and returns 1.
KP_API int MPI_Barrier(void (*inside)());
KP_API int PMPI_Barrier(void (*inside)());
/// As many arguments as any MPI function has. Returns the sum of each times its position.
KP_API int MPI_Rget_accumulate(int, int, int, int, int, int, int, int, int, int, int, int, long);
KP_API int PMPI_Init();
}
