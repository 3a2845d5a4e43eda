#include <sys/wait.h>

#include <atomic>

#include "common/core/dying/doomed_run.hpp"

namespace kp::test {
namespace {

std::string cause_so_far() {
  const std::string file = own_file(".kp.json");
  return file.empty() ? "" : from_profile_json(read_file(file)).value().interruption.cause;
}

bool has_told_place() { return !lines_with(read_file("/proc/self/fd/2"), "is in").empty(); }

// Label: threads
TEST(Stalls, SnapshotSaysSoUntilTheRunGoesOn) {
  const MockRun run(tool("profile"),
                    [](MockKokkos& kokkos) {
                      kokkos.region("read input", [] {
                        wait_until([] { return cause_so_far() == "stall" && has_told_place(); });
                      });
                      wait_until([&] {
                        kokkos.parallel_for("work");
                        return cause_so_far() == "snapshot";
                      });
                    },
                    {{"KOKKOS_TOOLS_STALL_SECONDS", "1"}, {"KOKKOS_TOOLS_SOURCE_LINES", "off"}});
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(lines_with(run.err, "is in"),
              ElementsAre(R"(kp: the program, thread 0, is in region "read input" > host code)"));
  EXPECT_TRUE(profile_in(run.folder).complete);
}

TEST(Stalls, LookingUpTheLineGivesTheProgramNoChildAndNoSignal) {
  const MockRun run(tool("profile"),
                    [](MockKokkos& kokkos) {
                      kokkos.region("wait for a script", [] {
                        const pid_t script = fork();
                        if (script == 0) {
                          wait_until(has_told_place);
                          _exit(0);
                        }
                        static std::atomic<int> signals{0};
                        std::signal(SIGCHLD, [](int) { ++signals; });
                        if (wait(nullptr) != script || signals > 1) _exit(3);
                      });
                    },
                    {{"KOKKOS_TOOLS_STALL_SECONDS", "1"}});
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.err, HasSubstr("> host code, at "));
}

TEST(Stalls, RegionsAloneAreProgress) {
  Environment environment{{"KOKKOS_TOOLS_STALL_SECONDS", "2"},
                          {"KOKKOS_TOOLS_SNAPSHOT_SECONDS", "3.5"}};
  const MockRun run(
      tool("profile"),
      [](MockKokkos& kokkos) {
        wait_until([&] {
          kokkos.region("parse a line");
          return !cause_so_far().empty();
        });
      },
      environment);
  EXPECT_EQ(run.err, "");
}

TEST(Stalls, ViewIsBlamedOnlyInsideAKernel) {
  const OpenWork kernel{0, Kind::parallel_for, "assemble"};
  const auto free_on = [](std::uint64_t thread) {
    return OpenWork{thread, Kind::fence, "HostSpace::impl_deallocate before free"};
  };
  EXPECT_THAT(view_in_kernel_hang({kernel, free_on(0)}).value(), testing::StartsWith("A View is"));
  EXPECT_THAT(view_in_kernel_hang({kernel, free_on(1)}).value(),
              HasSubstr("If it works for that kernel"));
  EXPECT_FALSE(view_in_kernel_hang({kernel}));
  EXPECT_FALSE(view_in_kernel_hang({{0, Kind::region, "step"}, free_on(0)}));
  EXPECT_FALSE(view_in_kernel_hang({{0, Kind::parallel_for, "Kokkos::View::initialization [x]"},
                                    {0, Kind::fence, "Kokkos::View::initialization via memset"}}));
}

}  // namespace
}  // namespace kp::test
