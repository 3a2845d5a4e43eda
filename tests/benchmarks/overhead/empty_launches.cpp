// Times an empty launch through the real Kokkos, for kp_overhead.
#include <Kokkos_Core.hpp>

#include "benchmarks/overhead/batches.hpp"

namespace {

#ifdef KOKKOS_ENABLE_SERIAL
using Space = Kokkos::Serial;
#else
using Space = Kokkos::DefaultHostExecutionSpace;
#endif

struct Nothing {
  KOKKOS_FUNCTION void operator()(std::int64_t /*index*/) const {}
};

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const std::vector<std::string> labels = kp::test::make_labels();
  kp::test::leave_figure(kp::test::least_ns_per_label([&](std::size_t passes) {
    for (std::size_t pass = 0; pass < passes; ++pass) {
      for (const std::string& label : labels)
        Kokkos::parallel_for(label, Kokkos::RangePolicy<Space>(0, 1), Nothing{});
    }
  }));
}
