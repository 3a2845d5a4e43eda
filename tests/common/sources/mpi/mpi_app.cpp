// kp_mpi_app STEP...: a program on real MPI and the mock Kokkos. `2:STEP` is for rank 2 only.
#include <mpi.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <optional>

#include "support/mock_kokkos.hpp"

namespace {

using kp::test::sleep_ms;

std::optional<kp::test::MockKokkos> kokkos;

int own_rank() {
  const char* rank = std::getenv("OMPI_COMM_WORLD_RANK");
  return rank != nullptr ? std::stoi(rank) : 0;
}

void start_kokkos() {
  kokkos.emplace(kp::test::MockOptions::no_threshold());
  kokkos->initialize();
}

/// Rank r launches `axpy` r + 1 times.
void work() {
  kokkos->region("solve", [] {
    for (int launch = 0; launch <= own_rank(); ++launch)
      kokkos->parallel_for("axpy", [] { sleep_ms(2); });
  });
}

std::uint64_t view_bytes() { return 1024 * (static_cast<std::uint64_t>(own_rank()) + 1); }

/// Enough that a message goes in several pieces.
void launch_many_kernels() {
  for (int kernel = 0; kernel < 500; ++kernel) kokkos->parallel_for('k' + std::to_string(kernel));
}

void copy_own_profile() {
  const std::string ending = '-' + std::to_string(getpid()) + ".kp.json";
  std::filesystem::create_directories("../own");
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(".")) {
    if (file.native().rfind(ending) == file.native().size() - ending.size())
      std::filesystem::copy(file, "../own");
  }
}

void fork_a_child() {
  if (fork() == 0) std::exit(0);
  wait(nullptr);
}

void stay_until_rank_0_reports() {
  while (std::filesystem::is_empty(".")) sleep_ms(10);
}

void stay_until_each_rank_has_a_file() {
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  while (std::distance(std::filesystem::directory_iterator("."), {}) < ranks) sleep_ms(10);
  MPI_Barrier(MPI_COMM_WORLD);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> steps{
      {"mpi", [] { MPI_Init(nullptr, nullptr); }},
      {"end-mpi", [] { MPI_Finalize(); }},
      {"end-mpi-at-exit", [] { std::atexit([] { MPI_Finalize(); }); }},
      {"abort", [] { MPI_Abort(MPI_COMM_WORLD, 9); }},
      {"barrier", [] { MPI_Barrier(MPI_COMM_WORLD); }},
      {"kokkos", start_kokkos},
      {"end-kokkos", [] { kokkos->finalize(); }},
      {"work", work},
      {"many", launch_many_kernels},
      {"long", [] { kokkos->parallel_for("long", [] { sleep_ms(200); }); }},
      {"allocate", [] { kokkos->allocate("x", 0x1000, view_bytes()); }},
      {"free", [] { kokkos->free("x", 0x1000, view_bytes()); }},
      {"copy", copy_own_profile},
      {"handle-term", [] { std::signal(SIGTERM, [](int /*signal*/) {}); }},
      {"term", [] { std::raise(SIGTERM); }},
      {"snapshot", stay_until_each_rank_has_a_file},
      {"fork", fork_a_child},
      {"late", stay_until_rank_0_reports}};
  for (int index = 1; index < argc; ++index) {
    const std::string step = argv[index];
    const std::size_t colon = step.find(':');
    if (colon == std::string::npos || std::stoi(step) == own_rank())
      steps.at(step.substr(colon + 1))();
  }
}
