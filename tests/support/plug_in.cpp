// A library with a Kokkos of its own, as a Python module has. It runs on a mock GPU.
#include <cstdio>
#include <cstdlib>

#include "kp/api.hpp"
#include "support/mock_kokkos.hpp"

namespace {

kp::test::MockKokkos* kokkos = nullptr;

}  // namespace

extern "C" KP_API void kp_plug_in_start() {
  kp::test::MockOptions options = kp::test::MockOptions::gpu();
  options.arguments = kp::test::MockOptions::no_threshold().arguments;
  kokkos = new kp::test::MockKokkos(options);
  kokkos->initialize();
}

extern "C" KP_API void kp_plug_in_work(const char* label) {
  kokkos->allocate(label, 0x1000, 1024);
  kokkos->parallel_for(label);
  kokkos->free(label, 0x1000, 1024);
}

extern "C" KP_API void kp_plug_in_push(const char* label) { kokkos->push(label); }

extern "C" KP_API void kp_plug_in_print_fences(const char* text) {
  static const char* line = text;
  kokkos->tool.end_fence = [](std::uint64_t) { std::puts(line); };
}

extern "C" KP_API void kp_plug_in_stop() {
  kokkos->finalize();
  // Only this copy's fence function still reaches these.
  kokkos->tool.begin_fence = [](const char*, std::uint32_t, std::uint64_t*) { std::abort(); };
}
