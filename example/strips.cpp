// Usage: mpirun -np N kp_example_mpi [--uneven] [--hang] [--kokkos-...]
// Heat diffusion over MPI ranks, each of which holds a strip of the plate's rows on the host.
//   --uneven  gives rank 0 three times as many rows as each other rank.
//   --hang    makes the last rank wait for a message that is never sent.
#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdio>
#include <string_view>
#include <utility>

namespace strips {

/// The first and last rows hold the neighbours' edges, or the plate's cold border.
using Strip = Kokkos::View<double**, Kokkos::LayoutRight, Kokkos::HostSpace>;
using Rows = Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace, Kokkos::IndexType<int>>;

constexpr int points_per_side = 1024;
constexpr int steps = 1000;
constexpr double diffusion_number = 0.2;

struct Job {
  int rank = 0;
  int ranks = 1;
  bool uneven = false;
  bool hang = false;
};

int own_rows(const Job& job) {
  const int extra_shares = job.uneven ? 2 : 0;
  const auto first_row = [&](int rank) {
    return rank == 0 ? 0 : points_per_side * (rank + extra_shares) / (job.ranks + extra_shares);
  };
  return first_row(job.rank + 1) - first_row(job.rank);
}

void exchange_edges(const Strip& strip, int rows, const Job& job) {
  const int above = job.rank > 0 ? job.rank - 1 : MPI_PROC_NULL;
  const int below = job.rank + 1 < job.ranks ? job.rank + 1 : MPI_PROC_NULL;
  MPI_Sendrecv(&strip(1, 0), points_per_side, MPI_DOUBLE, above, 0, &strip(rows + 1, 0),
               points_per_side, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Sendrecv(&strip(rows, 0), points_per_side, MPI_DOUBLE, below, 0, &strip(0, 0),
               points_per_side, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

void diffuse(const Strip& from, const Strip& to, int rows) {
  Kokkos::parallel_for(
      "diffuse", Rows(1, rows + 1), KOKKOS_LAMBDA(int i) {
        for (int j = 1; j + 1 < points_per_side; ++j) {
          const double around = from(i - 1, j) + from(i + 1, j) + from(i, j - 1) + from(i, j + 1);
          to(i, j) = from(i, j) + diffusion_number * (around - 4 * from(i, j));
        }
      });
}

void wait_for_new_rows() {
  Kokkos::Profiling::pushRegion("rebalance");
  constexpr int unused_tag = 1;
  int rows = 0;
  MPI_Recv(&rows, 1, MPI_INT, 0, unused_tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  Kokkos::Profiling::popRegion();
}

double total_heat(const Strip& strip, int rows) {
  double total = 0;
  Kokkos::parallel_reduce(
      "measure", Rows(1, rows + 1),
      KOKKOS_LAMBDA(int i, double& heat) {
        for (int j = 0; j < points_per_side; ++j) heat += strip(i, j);
      },
      total);
  MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return total;
}

double cool_plate(const Job& job) {
  const int rows = own_rows(job);
  Strip now("temperature", static_cast<std::size_t>(rows) + 2, points_per_side);
  Strip next("next temperature", now.extent(0), now.extent(1));
  Kokkos::parallel_for(
      "warm up", Rows(1, rows + 1), KOKKOS_LAMBDA(int i) {
        for (int j = 1; j + 1 < points_per_side; ++j) now(i, j) = 1;
      });
  for (int step = 0; step < steps; ++step) {
    Kokkos::Profiling::pushRegion("step");
    if (job.hang && step == 50 && job.rank + 1 == job.ranks) wait_for_new_rows();
    exchange_edges(now, rows, job);
    diffuse(now, next, rows);
    std::swap(now, next);
    Kokkos::Profiling::popRegion();
  }
  return total_heat(now, rows);
}

}  // namespace strips

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);  // Before Kokkos, so that kp can merge the ranks.
  Kokkos::initialize(argc, argv);
  const auto has = [&](std::string_view flag) {
    return std::find(argv + 1, argv + argc, flag) != argv + argc;
  };
  strips::Job job;
  MPI_Comm_rank(MPI_COMM_WORLD, &job.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &job.ranks);
  job.uneven = has("--uneven");
  job.hang = has("--hang");

  const double heat = strips::cool_plate(job);
  if (job.rank == 0)
    std::printf("After %d steps the plate holds %.1f of heat.\n", strips::steps, heat);
  Kokkos::finalize();
  MPI_Finalize();
}
