// The mock Kokkos, for programs that an MPI's own compilers build.
#include "kp/api.hpp"
#include "support/mock_kokkos.hpp"

namespace {

kp::test::MockKokkos* kokkos = nullptr;

}  // namespace

extern "C" {

KP_API void kokkos_initialize() {
  kokkos = new kp::test::MockKokkos();
  kokkos->initialize();
}
KP_API void kokkos_push(const char* label) { kokkos->push(label); }
KP_API void kokkos_pop() { kokkos->pop(); }
KP_API void kokkos_finalize() { kokkos->finalize(); }
}
