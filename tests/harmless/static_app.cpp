// Is linked with -static, and still opens its tool.
#include <cstdio>

#include "support/every_event.hpp"

int main() {
  kp::test::MockKokkos kokkos;
  kokkos.initialize();
  kp::test::send_every_event(kokkos);
  kokkos.finalize();
  std::puts("app: done");
}
