// For tests that need a program of its own: under a debugger, or with another library path.
#include "support/every_event.hpp"

int main() {
  kp::test::MockKokkos kokkos;
  kokkos.initialize();
  kp::test::send_every_event(kokkos);
  kokkos.begin_copy("mirror", "field", 64, "Host", "Cuda");  // Shows which space is which.
  kokkos.tool.end_deep_copy();
  kokkos.finalize();
}
