// The focused NVTX connector and both VTune connectors.
#include <gmock/gmock.h>

#include "vendor_run.hpp"

namespace kp::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// What the two focused connectors have in common.
class Focus : public testing::TestWithParam<const char*> {
 protected:
  static std::string calls(const Application& application) {
    std::string text;
    for (const std::string& call : VendorRun(GetParam(), application).ranges()) text += call + ", ";
    return replaced(text, "^off, |detach, $|ParallelFor\\.|: my range", "");
  }
};

// Label: threads
TEST_P(Focus, StaysOnUntilTheLastOfOverlappingKernelsEnds) {
  EXPECT_EQ(calls([](MockKokkos& kokkos) {
              const std::uint64_t first = kokkos.begin_for("a");
              const std::uint64_t second = kokkos.begin_for("b");
              kokkos.end_for(first);
              on_another_thread([&] { kokkos.end_for(second); });
            }),
            "on, start a, start b, stop a, stop b, off, ");
}

TEST_P(Focus, KernelThatThrewEndsWithItsRegionAndAnOuterOneGoesOn) {
  EXPECT_EQ(calls([](MockKokkos& kokkos) {
              const std::uint64_t outer = kokkos.begin_for("outer");
              kokkos.region("guarded", [&] { kokkos.begin_for("throws"); });
              kokkos.parallel_for("next");
              kokkos.end_for(outer);
            }),
            "on, start outer, start throws, stop throws, start next, stop next, stop outer, off, ");
}

TEST_P(Focus, KernelThatThrewEndsWhenItIsTriedAgain) {
  EXPECT_EQ(calls([](MockKokkos& kokkos) {
              kokkos.begin_for("a");
              kokkos.parallel_for("a");
              kokkos.begin_for("b");
            }),
            "on, start a, stop a, off, on, start a, stop a, off, on, start b, stop b, off, ");
}

TEST_P(Focus, ExitWithoutFinalizeCallsNoDestroyedLibrary) {
  const VendorRun run(
      GetParam(), [](MockKokkos& kokkos) { kokkos.parallel_for("work", [] { std::exit(3); }); });
  EXPECT_EQ(run.status, 3);
  EXPECT_THAT(lines_of(run.log).back(), HasSubstr("start ParallelFor.work"));
}

TEST_P(Focus, FencesKernelsOnAGpuAndMakesEachDomainOnce) {
  const auto application = [](MockKokkos& kokkos) {
    kernel_in_region(kokkos);
    kokkos.parallel_for("work");
    kokkos.parallel_reduce("work");
  };
  const VendorRun run(GetParam(), application, {}, MockOptions::gpu());
  EXPECT_EQ(run.tool_fences, 6);
  EXPECT_THAT(lines_with(run.log, "domain "),
              ElementsAre("domain ParallelFor.work", "domain ParallelReduce.work"));
}

/// `pattern` for each kernel of `send_every_event`, with its domain in place of `@`.
std::string for_each_domain(const std::string& pattern) {
  std::string text;
  for (const char* domain : {"ParallelFor.my for", "ParallelReduce.my reduce",
                             "ParallelScan.my scan", "Single.my single"}) {
    text += replaced(pattern, "@", domain);
  }
  return text;
}

#ifdef KP_HAS_NVTX
INSTANTIATE_TEST_SUITE_P(Nvtx, Focus, testing::Values("nvtx_focused"));

TEST(NvtxFocused, EveryEventArrivesWhereTheManualSays) {
  const VendorRun run("nvtx_focused", send_every_event);
  EXPECT_EQ(run.log,
            "this thread is Application Main Thread\nmark Kokkos::Initialization Complete\n" +
                for_each_domain("domain @\non\nstart @: my range\nstop @: my range\noff\n"));
  EXPECT_EQ(run.out, banners("NVTX Analyzer Focused Connector", "NVTX Analyzer Focused Connector"));
  EXPECT_EQ(run.err, "");
}

TEST(NvtxFocused, MakesRangesWithoutCudaAndSaysSoOnce) {
  const VendorRun run("nvtx_focused", kernel_in_region,
                      {{"KOKKOS_TOOLS_CUDA_LIBRARY", "./absent.so"}});
  EXPECT_THAT(run.ranges(),
              ElementsAre("start ParallelFor.work: my range", "stop ParallelFor.work: my range"));
  EXPECT_THAT(lines_of(run.err), ElementsAre(HasSubstr("KOKKOS_TOOLS_CUDA_LIBRARY")));
}

TEST(NvtxFocused, ProfilerThatDoesNotStartIsReportedOnce) {
  const VendorRun run("nvtx_focused", send_every_event, {{"STAND_IN_HAS_NO_CONTEXT", "1"}});
  EXPECT_THAT(lines_of(run.err), ElementsAre(HasSubstr("CUDA error 201")));
}
#endif

#ifdef KP_HAS_VTUNE
INSTANTIATE_TEST_SUITE_P(Vtune, Focus, testing::Values("vtune_focused"));

TEST(Vtune, EveryEventArrivesWhereTheManualSays) {
  const VendorRun run("vtune", send_every_event, {}, MockOptions::gpu());
  EXPECT_EQ(run.log, "mark Kokkos Initialization Complete\n" +
                         for_each_domain("domain @\nstart @\nstop @\n") +
                         "mark Kokkos Finalize Complete\n");
  EXPECT_EQ(run.out, banners("VTune Analyzer Connector", "VTune Connector"));
  EXPECT_EQ(run.err, "");
  EXPECT_EQ(run.tool_fences, 8);
}

TEST(VtuneFocused, EveryEventArrivesWhereTheManualSays) {
  const VendorRun run("vtune_focused", send_every_event);
  EXPECT_EQ(run.log,
            "off\n" + for_each_domain("domain @\non\nstart @\nstop @\noff\n") + "detach\n");
  EXPECT_EQ(run.out, banners("VTune Analyzer Connector", "VTune Connector"));
  EXPECT_EQ(run.err, "");
}

// Label: threads
TEST(Vtune, OneKernelOnTwoThreadsAtOnceIsOneFrame) {
  const VendorRun run("vtune", [](MockKokkos& kokkos) {
    kokkos.parallel_for("work", [&] { on_another_thread([&] { kokkos.parallel_for("work"); }); });
  });
  EXPECT_THAT(run.ranges(), ElementsAre("start ParallelFor.work", "stop ParallelFor.work"));
}

TEST(Vtune, RunsWithoutACollector) {
  for (const char* name : {"vtune", "vtune_focused"}) {
    const VendorRun run(name, send_every_event, {{"INTEL_LIBITTNOTIFY64", "./absent.so"}});
    EXPECT_EQ(run.status, 0) << name;
    EXPECT_EQ(run.log + run.err, "") << name;
  }
}
#endif

}  // namespace
}  // namespace kp::test
