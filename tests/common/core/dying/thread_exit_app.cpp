// A program that ends by `pthread_exit`, which no test's child can: it unwinds the whole stack.
#include <pthread.h>

#include "support/mock_kokkos.hpp"

int main() {
  kp::test::MockKokkos kokkos;
  kokkos.initialize();
  kokkos.parallel_for("work");
  pthread_exit(nullptr);
}
