// What the tools in KOKKOS_TOOLS_LIBS add to an MPI call. It polls a receive that never completes,
// before the tools are loaded and then under a region, and takes the fastest batch of each.
#include <mpi.h>

#include <cstdio>

#include "benchmarks/overhead/batches.hpp"
#include "support/mock_kokkos.hpp"

namespace {

double least_ns_per_poll(MPI_Request& request) {
  constexpr int batches = 500;
  constexpr int polls = 5000;
  double least = 1e300;
  for (int batch = 0; batch < batches; ++batch) {
    least = std::min(least, kp::test::nanoseconds_of([&] {
                       int is_done = 0;
                       for (int poll = 0; poll < polls; ++poll)
                         MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
                     }));
  }
  return least / polls;
}

}  // namespace

int main() {
  MPI_Init(nullptr, nullptr);
  int never = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&never, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
  const double alone = least_ns_per_poll(request);

  kp::test::MockKokkos kokkos;
  kokkos.initialize();
  double timed = 0;
  kokkos.region("poll", [&] { timed = least_ns_per_poll(request); });
  kokkos.finalize();
  std::printf("MPI_Test takes %.1f ns alone, and %.1f ns more with the tools\n", alone,
              timed - alone);

  MPI_Cancel(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Finalize();
}
