// planted_app [LIBRARY | hang]: two ranks with a known wait. It is both C and C++.
// It takes `exchange` from LIBRARY, if that is given, and opens it after Kokkos has started.
#include <dlfcn.h>
#include <mpi.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#ifdef __cplusplus
extern "C" {
#endif
void kokkos_initialize(void);
void kokkos_push(const char* label);
void kokkos_pop(void);
void kokkos_finalize(void);
#ifdef __cplusplus
}
#endif

typedef int (*Exchange)(void);
int exchange(void);

static int (*volatile barrier)(MPI_Comm) = MPI_Barrier;

/// Rank 1 sends the signal once it knows that rank 0 is inside its call.
static void hang(int rank) {
  int pid = getpid();
  int never = 0;
  kokkos_push("solve");
  if (rank == 0) {
    MPI_Sendrecv(&pid, 1, MPI_INT, 1, 0, &never, 1, MPI_INT, 1, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
  }
  MPI_Recv(&pid, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  kill(pid, SIGTERM);
  pause();
}

static Exchange open_exchange(const char* library) {
  void* function = dlsym(dlopen(library, RTLD_LAZY | RTLD_LOCAL), "exchange");
  for (int event = 0; event < 10; ++event) {
    usleep(5000);
    kokkos_push("set up");
    kokkos_pop();
  }
  return (Exchange)function;
}

int main(int argc, char** argv) {
  int rank = 0;
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) usleep(30000);  // Timelines that each count from their own start then disagree.
  kokkos_initialize();
  if (argc > 1 && strcmp(argv[1], "hang") == 0) hang(rank);
  const Exchange chosen = argc > 1 ? open_exchange(argv[1]) : exchange;

  kokkos_push("solve");
  barrier(MPI_COMM_WORLD);
  kokkos_push("halo");
  if (rank == 1) usleep(300000);
  int sum = 0;
  for (int round = 0; round < 3; ++round) sum += chosen();
  kokkos_pop();
  kokkos_pop();
  MPI_Barrier(MPI_COMM_WORLD);

  const int is_right = sum == 6 && barrier == MPI_Barrier;
  kokkos_finalize();
  MPI_Finalize();
  return !is_right;
}
