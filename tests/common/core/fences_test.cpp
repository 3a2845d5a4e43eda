#include <gmock/gmock.h>

#include <thread>

#include "support/mock_kokkos.hpp"
#include "support/reports.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Environment global_fences(const char* value) { return {{"KOKKOS_TOOLS_GLOBALFENCES", value}}; }

void ten_kernels(MockKokkos& kokkos) {
  for (int launch = 0; launch < 10; ++launch) kokkos.parallel_for("work");
}

void kernel_region_and_copy(MockKokkos& kokkos) {
  kokkos.region("outer", [&] { kokkos.parallel_for("work"); });
  kokkos.copy("a", "b", 8);
}

TEST(Fences, OnlyTheApplicationsFenceShowsWhateverItsLabel) {
  for (const std::string label :
       {"mine", "Kokkos Profile Tool Fence",
        "Kokkos::Tools::invoke_kokkosp_callback: Kokkos Profile Tool Fence",
        "Kokkos::Tools::Experimental::Impl::tool_invoked_fence: Tool Requested Fence"}) {
    const MockRun run(
        tool("kernel_logger"),
        [&](MockKokkos& kokkos) {
          ten_kernels(kokkos);
          kokkos.fence(label);
        },
        global_fences("on"));
    EXPECT_THAT(logged_fences(run.out), ElementsAre(label));
    EXPECT_EQ(run.tool_fences, 20);
    EXPECT_EQ(run.err, "");
  }
}

TEST(Fences, SettingIsReadInAnySpelling) {
  for (const char* value : {"on", "ON", "True", "yes", "1", "-2", " 1\r"}) {
    EXPECT_EQ(MockRun(tool("kernel_timer"), ten_kernels, global_fences(value)).tool_fences, 20)
        << value;
  }
  for (const char* value : {"off", "FALSE", "No", "0", "00"}) {
    const MockRun run(tool("kernel_timer"), ten_kernels, global_fences(value), MockOptions::gpu());
    EXPECT_EQ(run.tool_fences, 0) << value;
    EXPECT_THAT(lines_of(run.err), ElementsAre(HasSubstr("launch times"))) << value;
  }
}

TEST(Fences, BadSettingIsNamedAndTheDefaultHolds) {
  const MockRun run(tools({"kernel_timer", "space_time_stack"}), ten_kernels,
                    global_fences("maybe"), MockOptions::gpu());
  EXPECT_EQ(run.tool_fences, 20);
  EXPECT_THAT(lines_of(run.err), ElementsAre(HasSubstr("KOKKOS_TOOLS_GLOBALFENCES=maybe")));
  EXPECT_THAT(run.err, HasSubstr("default"));
}

TEST(Fences, NoneByDefaultOnAHostBackEnd) {
  const std::string list =
      tools({"kernel_logger", "kernel_timer", "space_time_stack", "memory_events"});
  for (const MockOptions& host :
       {MockOptions{}, MockOptions{{openmp_device, serial_device}, "OpenMP"},
        MockOptions{{0x06000001}, "Threads"}, MockOptions{{serial_device}, "N6Kokkos6SerialE"}}) {
    const MockRun run(list, kernel_region_and_copy, {}, host);
    EXPECT_EQ(run.tool_fences, 0) << host.default_device;
    EXPECT_THAT(logged_fences(run.out), IsEmpty()) << host.default_device;
  }
}

TEST(Fences, EachToolHasItsOwnDefaultOnAGpu) {
  const std::map<std::string, int> expected{{"memory_events", 2},
                                            {"kernel_timer_json", 2},
                                            {"kernel_timer", 4},
                                            {"kernel_logger", 4},
                                            {"space_time_stack", 6}};
  for (const auto& [name, fences] : expected) {
    EXPECT_EQ(MockRun(tool(name), kernel_region_and_copy, {}, MockOptions::gpu()).tool_fences,
              fences)
        << name;
  }
}

TEST(Fences, ForcingThemOnAppliesToEveryTool) {
  EXPECT_EQ(MockRun(tool("memory_events"), kernel_region_and_copy, global_fences("1")).tool_fences,
            4);
}

TEST(Fences, ThreeToolsCauseNoMoreThanOne) {
  const MockRun one(tool("space_time_stack"), kernel_region_and_copy, global_fences("1"));
  const MockRun three(tools({"kernel_timer", "space_time_stack", "kernel_logger"}),
                      kernel_region_and_copy, global_fences("1"));
  EXPECT_EQ(one.tool_fences, 6);
  EXPECT_EQ(three.tool_fences, 6);
}

TEST(Fences, MangledDefaultDeviceCountsBeforeTheFirstKernel) {
  const MockRun run(tool("kernel_timer"), [](MockKokkos& kokkos) { kokkos.region("first"); }, {},
                    {{cuda_device}, "N6Kokkos4CudaE"});
  EXPECT_EQ(run.tool_fences, 2);
}

TEST(Fences, StartWithTheFirstKernelOnAnyOtherDevice) {
  const MockRun run(tool("kernel_timer"), [](MockKokkos& kokkos) {
    kokkos.parallel_for("on the host");
    kokkos.parallel_for("on a device of the future", {}, 0x7f000001);
    kokkos.parallel_for("on the host");
  });
  EXPECT_EQ(run.tool_fences, 4);
}

TEST(Fences, LoopSplitBetweenGpuAndCpuKeepsItsFence) {
  const MockRun run(
      tool("kernel_logger"),
      [](MockKokkos& kokkos) {
        kokkos.parallel_for("first half", {}, cuda_device);
        kokkos.fence("between the halves");
        kokkos.parallel_for("second half", {}, serial_device);
      },
      {}, MockOptions::gpu());
  // Kokkos raises one pair of events for each back end.
  EXPECT_THAT(logged_fences(run.out), ElementsAre("between the halves", "between the halves"));
  EXPECT_EQ(run.tool_fences, 4);
  EXPECT_EQ(run.err, "");
}

TEST(Fences, AreSkippedAndCountedInsideAHostKernel) {
  const MockRun run(
      tool("space_time_stack"),
      [](MockKokkos& kokkos) {
        kokkos.parallel_for("outer", [&] {
          kokkos.region("inside", [&] { kokkos.parallel_for("inner"); });
          kokkos.allocate("scratch", 0x1000, 8);
        });
      },
      global_fences("1"));
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.tool_fences, 2);
  EXPECT_THAT(lines_of(run.err), ElementsAre(HasSubstr("fences were skipped")));
  EXPECT_THAT(run.err, HasSubstr("(4 in all)"));
}

// Label: threads
TEST(Fences, AreSkippedWhileAHostKernelWaitsForThisThread) {
  const MockRun run(
      tool("kernel_timer"),
      [](MockKokkos& kokkos) {
        kokkos.parallel_for("waits", [&] { std::thread([&] { kokkos.region("helper"); }).join(); });
      },
      global_fences("1"));
  EXPECT_EQ(run.tool_fences, 2);
  EXPECT_THAT(run.err, HasSubstr("(2 in all)"));
}

// The last launch takes the fast path, since no fences are due until a GPU shows up.
// Label: threads
TEST(Fences, AreSkippedInAHostKernelThatBeganBeforeAnyWereDue) {
  for (const char* name : {"kernel_timer", "chrome_tracing"}) {
    const MockRun run(tool(name), [](MockKokkos& kokkos) {
      for (int launch = 0; launch < 3; ++launch) {
        kokkos.parallel_for("waits", [&] {
          if (launch == 2) std::thread([&] { kokkos.parallel_for("GPU", {}, cuda_device); }).join();
        });
      }
    });
    EXPECT_EQ(run.tool_fences, 1) << name;
    EXPECT_THAT(run.err, HasSubstr("(2 in all)")) << name;
  }
}

TEST(Fences, AreSkippedInAHostKernelHoweverManyHaveThrownBefore) {
  for (const int thrown : {15, 16, 17}) {
    const MockRun run(tool("kernel_timer"), [&](MockKokkos& kokkos) {
      for (int launch = 0; launch < thrown; ++launch) kokkos.begin_for("throws");
      for (int launch = 0; launch < 3; ++launch) kokkos.parallel_for("repeats");
      kokkos.parallel_for("GPU", {}, cuda_device);
      kokkos.parallel_for("host", [&] { kokkos.region("inside"); });
    });
    EXPECT_EQ(run.status, 0) << thrown << run.err;  // The mock aborts where Kokkos would hang.
  }
}

TEST(Fences, AreSkippedWhereAHostKernelsBodyPopsAnOuterRegion) {
  const MockRun run(
      tool("kernel_timer"),
      [](MockKokkos& kokkos) {
        kokkos.push("first phase");
        kokkos.parallel_for("work", [&] {
          kokkos.pop();
          kokkos.push("second phase");
        });
        kokkos.pop();
      },
      global_fences("1"));
  EXPECT_EQ(run.status, 0) << run.err;
}

TEST(Fences, ResumeAfterTheRegionOfAHostKernelThatThrew) {
  const MockRun run(
      tool("kernel_timer"),
      [](MockKokkos& kokkos) {
        kokkos.region("guarded", [&] { kokkos.begin_for("throws"); });
        ten_kernels(kokkos);
      },
      global_fences("1"));
  EXPECT_EQ(run.tool_fences, 22);
}

// Label: threads
TEST(Fences, ResumeAfterAHostKernelEndedOnAnotherThread) {
  const MockRun run(
      tool("kernel_timer"),
      [](MockKokkos& kokkos) {
        const std::uint64_t id = kokkos.begin_for("handed over");
        std::thread([&] {
          kokkos.end_for(id);
          ten_kernels(kokkos);
        }).join();
      },
      global_fences("1"));
  EXPECT_EQ(run.tool_fences, 22);
  EXPECT_EQ(run.err, "");
}

// Label: threads
TEST(Fences, ResumeOnceTheThreadOfAHostKernelThatThrewHasEnded) {
  const MockRun run(
      tool("kernel_timer"),
      [](MockKokkos& kokkos) {
        std::thread([&] { kokkos.begin_for("throws"); }).join();
        ten_kernels(kokkos);
      },
      global_fences("1"));
  EXPECT_EQ(run.tool_fences, 21);
}

TEST(Fences, RuntimeWithoutAFenceFunctionGetsOneWarningAndAFullReport) {
  MockOptions options = MockOptions::gpu();
  options.provides_fence = false;
  const MockRun run(tool("kernel_timer"), ten_kernels, {}, options);
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(calls_of(timer_rows(run.out)), (Calls{{"ParFor work", 10}}));
  EXPECT_THAT(lines_of(run.err), ElementsAre(HasSubstr("no fence function")));
}

TEST(Fences, WholeLabelDecidesOnlyWhereKokkosNeverAskedForSettings) {
  MockOptions options;
  options.initializes_tool = false;
  const MockRun run(
      tool("kernel_logger"),
      [](MockKokkos& kokkos) {
        ten_kernels(kokkos);
        kokkos.fence("Kokkos Profile Tool Fence");
      },
      global_fences("1"), options);
  EXPECT_THAT(logged_fences(run.out), ElementsAre("Kokkos Profile Tool Fence"));
  EXPECT_EQ(run.err, "");
}

}  // namespace
}  // namespace kp::test
