// What the tests of both traces run.
#pragma once

#include "support/mock_kokkos.hpp"

namespace kp::test {

inline Environment as_rank(int rank) { return {{"PMI_RANK", std::to_string(rank)}}; }

inline void one_kernel(MockKokkos& kokkos) { kokkos.parallel_for("work"); }

inline void one_of_every_kind(MockKokkos& kokkos) {
  kokkos.allocate("x", 0x1000, 5'000'000'000, "HIP");
  kokkos.allocate("y", 0x2000, 24);
  const std::uint32_t section = kokkos.start_section("phase");
  kokkos.region("solve", [&] {
    kokkos.parallel_for("axpy");
    kokkos.parallel_reduce("dot");
    kokkos.parallel_scan("offsets");
    kokkos.single("once");
    for (const std::uint64_t bytes : {24U, 8U}) {
      kokkos.begin_copy("x", "y", bytes, "HIP", "Host");
      kokkos.tool.end_deep_copy();
    }
    kokkos.fence("wait");
  });
  kokkos.tool.stop_profile_section(section);
  kokkos.tool.profile_event("converged");
  kokkos.tool.dual_view_modify("both", pointer_to(64), false);
  kokkos.tool.dual_view_sync("both", pointer_to(64), true);
  kokkos.free("x", 0x1000, 5'000'000'000, "HIP");
}

}  // namespace kp::test
