#pragma once

#include <cmath>
#include <cstdlib>

#include "debugging/mock_view.hpp"
#include "support/text.hpp"

namespace kp::test {

constexpr std::uint64_t hardware_nan = 0xfff8000000000000;

/// Passive unless a test says otherwise, so that it waits for no search of its own symbols.
struct CheckedRun : MockRun {
  explicit CheckedRun(const Application& application, const Environment& environment = {},
                      const MockOptions& options = {})
      : MockRun(tool("view_check"), application, with_defaults(environment), options) {}

  static Environment with_defaults(Environment environment) {
    environment.emplace("KOKKOS_TOOLS_PASSIVE", "on");
    environment.emplace("KOKKOS_TOOLS_CHECK_CUDA_DRIVER", test_tool("stand_in_cuda"));
    return environment;
  }

  /// The rows of the list at the end.
  Lines spread() const { return lines_with(err, ", by "); }
};

/// Inside a run, where a failed expectation would be lost.
inline void require(bool holds) {
  if (!holds) std::_Exit(3);
}

/// `count` launches of "step", of which the one with the number `bad` writes a NaN.
inline Application steps(int count, int bad) {
  return [=](MockKokkos& kokkos) {
    MockView view(kokkos, "u");
    view.fill(1.0);
    for (int step = 1; step <= count; ++step)
      kokkos.parallel_for("step", [&] { view.set(3, step >= bad ? std::nan("") : 1.0); });
    view.free(kokkos);
  };
}

}  // namespace kp::test
