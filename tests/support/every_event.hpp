#pragma once

#include "support/mock_kokkos.hpp"

namespace kp::test {

/// One event of every kind, each labelled `my <kind>`.
inline void send_every_event(MockKokkos& kokkos) {
  kokkos.push("my region");
  kokkos.allocate("my view", 0x1000, 3U << 20U);
  kokkos.parallel_for("my for");
  kokkos.parallel_reduce("my reduce");
  kokkos.parallel_scan("my scan");
  kokkos.single("my single");
  kokkos.fence("my fence");
  kokkos.copy("my destination", "my source", 64);
  const std::uint32_t section = kokkos.start_section("my section");
  kokkos.tool.stop_profile_section(section);
  kokkos.tool.destroy_profile_section(section);
  kokkos.tool.profile_event("my mark");
  kokkos.tool.dual_view_modify("my dual view", pointer_to(0x2000), false);
  kokkos.tool.dual_view_sync("my dual view", pointer_to(0x2000), true);
  kokkos.free("my view", 0x1000, 3U << 20U);
  kokkos.pop();
}

}  // namespace kp::test
