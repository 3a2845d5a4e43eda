#include <gmock/gmock.h>

#include <csignal>

#include "support/every_event.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

TEST(KernelLogger, StartsAsUpstreamDoes) {
  const MockRun run(tool("kernel_logger"),
                    [](MockKokkos& kokkos) {
                      kokkos.push("setup");
                      kokkos.allocate("x", 0x7f213cc7c040, 8000000);
                      kokkos.parallel_for("Kokkos::View::initialization [x] via memset", [&] {
                        std::uint64_t id = 0;
                        kokkos.tool.begin_fence("HostSpace fence", openmp_device, &id);
                        kokkos.tool.end_fence(id);
                      });
                      std::raise(SIGKILL);  // All up to here must be out already.
                    },
                    {}, {{openmp_device}, "OpenMP"});
  EXPECT_EQ(lines_of(run.out).size(), 11U);
  EXPECT_THAT(upstream_sample("logger.stdout.txt"), testing::StartsWith(run.out));
}

TEST(KernelLogger, ShowsEverySpanAndAllocation) {
  const MockRun run(tool("kernel_logger"), [](MockKokkos& kokkos) {
    kokkos.region("outer", [&] { send_every_event(kokkos); });
  });
  std::string expected =
      "Kernel Logger Library Initialized (sequence is 0, version: 20240906)\n"
      "Entering profiling region: outer\nEntering profiling region: my region\n"
      "Allocate<Host> name: my view pointer: 0x1000 size: 3145728\n";
  int id = 0;
  for (const auto& [what, label] : {std::pair{"parallel-for kernel on device 1", "for"},
                                    {"parallel-reduce kernel on device 1", "reduce"},
                                    {"parallel-scan kernel on device 1", "scan"},
                                    {"single kernel on device 1", "single"},
                                    {"fence on device 0", "fence"}}) {
    const std::string number = std::to_string(id++);
    expected += std::string("Executing ") + what + " with unique execution identifier " + number +
                "\nouter\n  my region\n        my " + label + "\nExecution of " +
                (id == 5 ? "fence " : "kernel ") + number + " is completed.\n";
  }
  expected +=
      "DeepCopy<Host,Host> DST(name: my destination pointer: 0xa000) "
      "SRC(name: my source pointer 0xb000) Size: 64\n"
      "Deallocate<Host> name: my view pointer: 0x1000 size: 3145728\n"
      "Exiting profiling region: my region\nExiting profiling region: outer\n"
      "Kokkos library finalization called.\n";
  EXPECT_EQ(run.out, replaced(expected, ".+\n", "KokkosP: $&"));
}

}  // namespace
}  // namespace kp::test
