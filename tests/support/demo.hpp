#pragma once

#include "support/mock_kokkos.hpp"

namespace kp::test {

/// The kernels, regions and allocations of the run behind upstream's samples in `tests/data`.
inline void run_demo(MockKokkos& kokkos) {
  const auto make_view = [&](const std::string& name, std::uintptr_t address, std::uint64_t bytes) {
    kokkos.allocate(name, address, bytes);
    kokkos.parallel_for("Kokkos::View::initialization [" + name + "] via memset");
  };
  kokkos.region("setup", [&] {
    make_view("x", 0x7fef2f07c040, 8000000);
    make_view("y", 0x7fef2e8da040, 8000000);
    kokkos.parallel_for("fill");
  });
  kokkos.region("solve", [&] {
    for (int step = 0; step < 3; ++step) {
      kokkos.region("step", [&] {
        kokkos.parallel_for("axpy");
        kokkos.parallel_reduce("dot");
      });
    }
    make_view("offsets", 0x7fef2e509040, 4000000);
    kokkos.parallel_scan("prefix sum");
    kokkos.free("offsets", 0x7fef2e509040, 4000000);
  });
  kokkos.parallel_for("N4demo5ScaleE");
  kokkos.parallel_for("N4demo5ScaleE/N4demo5TwiceE");
  kokkos.parallel_for("Kokkos::ViewFill-1D");
  kokkos.free("y", 0x7fef2e8da040, 8000000);
  kokkos.free("x", 0x7fef2f07c040, 8000000);
}

}  // namespace kp::test
