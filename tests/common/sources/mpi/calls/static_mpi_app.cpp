// A program that has its MPI linked in.
#include "fake_mpi.hpp"
#include "support/mock_kokkos.hpp"

int main() {
  kp::test::MockKokkos kokkos;
  kokkos.initialize();
  kokkos.region("solve", [] { MPI_Barrier(nullptr); });
  kokkos.finalize();
  return PMPI_Init();
}
