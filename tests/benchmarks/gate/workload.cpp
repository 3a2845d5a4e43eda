// kp_gate_workload [slower]: a short solver for kp_gate. With an argument, each kernel does 20%
// more work. They do real work, since a busy machine does not slow a loop that watches the clock.
#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdio>

namespace {

using Field = Kokkos::View<double*>;

constexpr int points = 60'000;

/// Arithmetic, in calls of one size.
void force(const Field& u, int count) {
  Kokkos::parallel_for(
      "force", count, KOKKOS_LAMBDA(int i) { u(i) = std::sin(u(i) + 0.5) * std::exp(-u(i)); });
}

/// A stencil, in calls of four sizes, as on the levels of a multigrid cycle.
void smooth(const Field& from, const Field& to, int sweeps) {
  for (int count = points; count >= points / 8; count /= 2) {
    Kokkos::parallel_for(
        "smooth", sweeps * (count - 2), KOKKOS_LAMBDA(int k) {
          const int i = 1 + k % (count - 2);
          to(i) = 0.25 * from(i - 1) + 0.5 * from(i) + 0.25 * from(i + 1);
        });
  }
}

/// Scattered reads, in few calls. Each outlasts a time slice of the scheduler.
double gather(const Field& u, int count) {
  double sum = 0;
  Kokkos::parallel_reduce(
      "gather", static_cast<std::size_t>(count),
      KOKKOS_LAMBDA(int i, double& part) {
        part += std::sqrt(1 + u(static_cast<unsigned>(i) * 2654435761U % points));
      },
      sum);
  return sum;
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const auto work = [&](int usual) { return argc > 1 ? usual + usual / 5 : usual; };
  const Field u("u", points);
  const Field v("v", points);
  double sum = 0;
  for (int step = 0; step < 60; ++step) {
    force(u, work(50'000));
    smooth(u, v, work(5));
    if (step % 20 == 19) sum += gather(v, work(3'000'000));
  }
  std::printf("%g\n", sum);
}
