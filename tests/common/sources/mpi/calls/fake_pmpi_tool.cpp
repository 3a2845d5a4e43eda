#include "fake_mpi.hpp"

int MPI_Barrier(void (*inside)()) { return 100 + PMPI_Barrier(inside); }
