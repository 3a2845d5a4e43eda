// Small programs on the real Kokkos. The first argument picks one.
#include <Kokkos_Core.hpp>
#include <cstdlib>
#include <map>
#include <stdexcept>
#include <string>

namespace scenario {

template <class Body>
void on_host(const char* label, Body body) {
  Kokkos::parallel_for(label, Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(0, 1), body);
}

struct Unlabelled {
  KOKKOS_FUNCTION void operator()(int /*index*/) const {}
};

void ten_kernels_and_a_fence() {
#ifdef KOKKOS_ENABLE_SERIAL
  Kokkos::parallel_for("work", Kokkos::RangePolicy<Kokkos::Serial>(0, 1),
                       Unlabelled());  // A second back end.
#else
  Kokkos::parallel_for("work", 1, Unlabelled());
#endif
  for (int launch = 1; launch < 10; ++launch) Kokkos::parallel_for("work", 1, Unlabelled());
#if KOKKOS_VERSION >= 30500
  Kokkos::fence("Kokkos Profile Tool Fence");
#else
  std::uint64_t id = 0;  // This version fences, but raises no event for it.
  Kokkos::Tools::beginFence("Kokkos Profile Tool Fence", 0, &id);
  Kokkos::Tools::endFence(id);
#endif
}

void region_in_a_kernel() {
  on_host("outer", [](int) {
    Kokkos::Profiling::pushRegion("inside");
    Kokkos::Profiling::popRegion();
  });
}

void mismatched_copy() {
  const Kokkos::View<int*> few("few", 1);
  const Kokkos::View<int*> many("many", 2);
  try {
    Kokkos::deep_copy(few, many);
  } catch (const std::runtime_error&) {
    Kokkos::parallel_for(1, Unlabelled());
  }
}

void finalize_from_atexit() {
  Kokkos::Profiling::pushRegion("left open");
  std::atexit([] { Kokkos::finalize(); });
  std::exit(5);
}

}  // namespace scenario

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> scenarios{
      {"fences", scenario::ten_kernels_and_a_fence},
      {"region-in-kernel", scenario::region_in_a_kernel},
      {"mismatched-copy", scenario::mismatched_copy},
      {"atexit", scenario::finalize_from_atexit}};
  Kokkos::initialize(argc, argv);
  scenarios.at(argv[1])();
  Kokkos::finalize();
}
