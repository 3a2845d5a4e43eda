// Programs on the real Kokkos that make no progress. The first argument picks one. Those that can
// go on do so once the file `go` exists.
#include <unistd.h>

#include <Kokkos_Core.hpp>
#include <string>

#ifdef KP_HAS_MPI
#include <mpi.h>
#endif

namespace hang {

using OnHost = Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>;

bool may_go_on() { return access("go", F_OK) == 0; }

void in_a_kernel() {
  for (int step = 0; step < 5; ++step) {
    Kokkos::Profiling::pushRegion("step");
    const auto iterate = [step](int) {
      while (step == 3 && !may_go_on()) usleep(10'000);
    };
    Kokkos::parallel_for("newton", OnHost(0, 1), iterate);  // Line: kernel
    Kokkos::Profiling::popRegion();
  }
}

void on_a_view_in_a_kernel() {
  Kokkos::parallel_for("assemble", OnHost(0, 1), [](int) {
    const Kokkos::View<double*, Kokkos::HostSpace> scratch("scratch", 10);
  });
}

#ifdef KP_HAS_MPI

/// Rank 0 waits for a message that nobody sends, rank 1 polls for one, and the others wait for
/// them.
void in_mpi() {
  int rank = 0;
  int value = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  Kokkos::Profiling::pushRegion("step");
  Kokkos::parallel_for("work", OnHost(0, 1), [](int) {});
  if (rank == 0)
    MPI_Recv(&value, 1, MPI_INT, 1, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);  // Line: receive
  while (rank == 1 && value == 0) {
    Kokkos::Profiling::pushRegion("poll");
    MPI_Iprobe(0, 7, MPI_COMM_WORLD, &value, MPI_STATUS_IGNORE);  // Line: poll
    Kokkos::Profiling::popRegion();
    usleep(1000);
  }
  MPI_Barrier(MPI_COMM_WORLD);
}

#endif

}  // namespace hang

int main(int argc, char** argv) {
  const std::string name = argv[1];
#ifdef KP_HAS_MPI
  if (name == "mpi") MPI_Init(&argc, &argv);
#endif
  Kokkos::initialize(argc, argv);
  if (name == "kernel") hang::in_a_kernel();
  if (name == "view") hang::on_a_view_in_a_kernel();
#ifdef KP_HAS_MPI
  if (name == "mpi") hang::in_mpi();
#endif
  Kokkos::finalize();
}
