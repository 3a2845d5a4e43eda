// For tests that need a program of its own: under a debugger, or with another library path.
#include "every_event.hpp"

int main() {
  kp::test::MockKokkos kokkos;
  kokkos.initialize();
  kp::test::every_event(kokkos);
  kokkos.finalize();
}
