#pragma once

#include "support/mock_kokkos.hpp"

namespace kp::test {

inline std::uint32_t start_section(const MockKokkos& kokkos, const char* label) {
  std::uint32_t id = 0;
  kokkos.tool.create_profile_section(label, &id);
  kokkos.tool.start_profile_section(id);
  return id;
}

inline void every_event(MockKokkos& kokkos) {
  kokkos.allocate("field", 0x1000, 64);
  kokkos.region("solve", [&] {
    kokkos.parallel_for("axpy");
    kokkos.parallel_reduce("dot");
    kokkos.parallel_scan("offsets");
    kokkos.single("once");
    kokkos.tool.profile_event("converged");
  });
  const std::uint32_t section = start_section(kokkos, "output");
  kokkos.begin_copy("mirror", "field", 64, "Host", "Cuda");
  kokkos.tool.end_deep_copy();
  kokkos.fence("wait");
  kokkos.tool.stop_profile_section(section);
  kokkos.tool.destroy_profile_section(section);
  kokkos.tool.dual_view_modify("both", pointer_to(0x2000), true);
  kokkos.tool.dual_view_sync("both", pointer_to(0x2000), false);
  kokkos.free("field", 0x1000, 64);
}

}  // namespace kp::test
