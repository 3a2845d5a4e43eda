// A PMPI tool that is not kp.
#include <mpi.h>
#include <stdio.h>

static int calls = 0;

int MPI_Allreduce(const void* from, void* to, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm) {
  ++calls;
  return PMPI_Allreduce(from, to, count, type, op, comm);
}

int MPI_Finalize(void) {
  printf("the other tool saw %d calls\n", calls);
  return PMPI_Finalize();
}
