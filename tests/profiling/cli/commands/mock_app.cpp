// kp_mock_app [launches | kill | signals | signals-apart]: a program on the mock Kokkos, for kp run
// to start.
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "support/mock_kokkos.hpp"

namespace {

/// Appends a letter to the file `seen` when it is ready, and for each signal up to SIGTERM.
int log_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGUSR1, SIGTERM}) sigaddset(&signals, signal);
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  std::ofstream seen("seen");
  seen << 'r' << std::flush;
  for (int signal = 0; signal != SIGTERM;) {
    sigwait(&signals, &signal);
    if (signal != SIGTERM) seen << (signal == SIGINT ? 'i' : 'u') << std::flush;
  }
  return 42;
}

}  // namespace

int main(int argc, char** argv) {
  const std::string mode = argc > 1 ? argv[1] : "3";
  if (mode == "signals-apart") setpgid(0, 0);
  if (mode == "signals" || mode == "signals-apart") return log_signals();
  kp::test::MockKokkos kokkos;
  kokkos.initialize();
  if (mode == "kill") std::raise(SIGKILL);
  for (int launch = 0; launch < std::stoi(mode); ++launch) kokkos.parallel_for("axpy");
  kokkos.finalize();
}
