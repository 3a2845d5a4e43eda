// The NVTX and ROCTx connectors.
#include <gmock/gmock.h>

#include "vendor_run.hpp"

namespace kp::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class Ranges : public testing::TestWithParam<const char*> {};

INSTANTIATE_TEST_SUITE_P(Roctx, Ranges, testing::Values("roctx"));
#ifdef KP_HAS_NVTX
INSTANTIATE_TEST_SUITE_P(Nvtx, Ranges, testing::Values("nvtx"));
#endif

TEST_P(Ranges, EveryEventArrivesWhereTheManualSays) {
  const bool is_nvtx = GetParam() == std::string("nvtx");
  const VendorRun run(GetParam(), send_every_event);
  EXPECT_EQ(run.log, std::string(is_nvtx ? "this thread is Application Main Thread\n" : "") +
                         R"(mark Kokkos::Initialization Complete
push my region
push my for
pop my for
push my reduce
pop my reduce
push my scan
pop my scan
push my single
pop my single
start my fence
stop my fence
start my section
stop my section
mark my mark
pop my region
mark Kokkos::Finalization Complete
)");
  EXPECT_EQ(run.out, is_nvtx ? banners("NVTX Analyzer Connector", "NVTX Connector")
                             : banners("ROC Tracer Connector", "ROC Tracer Connector"));
  EXPECT_EQ(run.err, "");
}

TEST_P(Ranges, FencesOnlyOnRequestAndNeverShowsThose) {
  EXPECT_EQ(VendorRun(GetParam(), kernel_in_region, {}, MockOptions::gpu()).tool_fences, 0);
  const VendorRun run(GetParam(), kernel_in_region,
                      {{"KOKKOS_TOOLS_GLOBALFENCES", "1"}, {"KOKKOS_TOOLS_QUIET", "1"}});
  EXPECT_EQ(run.tool_fences, 4);
  EXPECT_THAT(run.ranges(), ElementsAre("push outer", "push work", "pop work", "pop outer"));
  EXPECT_EQ(run.out, "");
}

TEST_P(Ranges, KernelThatThrewEndsWithItsRegion) {
  const VendorRun run(GetParam(), [](MockKokkos& kokkos) {
    kokkos.region("guarded", [&] { kokkos.begin_for("throws"); });
    kokkos.push("left open");
  });
  EXPECT_THAT(run.ranges(), ElementsAre("push guarded", "push throws", "pop throws", "pop guarded",
                                        "push left open", "pop left open"));
}

TEST_P(Ranges, LateEndOfAnOverlappingKernelPopsNothingElse) {
  const VendorRun run(GetParam(), [](MockKokkos& kokkos) {
    kokkos.push("outer");
    const std::uint64_t first = kokkos.begin_for("first");
    const std::uint64_t second = kokkos.begin_for("second");
    kokkos.end_for(first);
    kokkos.end_for(second);
    kokkos.parallel_for("inside");
    kokkos.pop();
  });
  EXPECT_THAT(run.ranges(), ElementsAre("push outer", "push first", "push second", "pop second",
                                        "pop first", "push inside", "pop inside", "pop outer"));
}

TEST_P(Ranges, RegionsThatOutliveAKernelGoOnInTheirOrder) {
  const VendorRun run(GetParam(), [](MockKokkos& kokkos) {
    kokkos.parallel_for("work", [&] {
      kokkos.push("a");
      kokkos.push("b");
    });
    kokkos.pop();
    kokkos.pop();
  });
  EXPECT_THAT(run.ranges(), ElementsAre("push work", "push a", "push b", "pop b", "pop a",
                                        "pop work", "push a", "push b", "pop b", "pop a"));
}

// Label: threads
TEST_P(Ranges, KernelThatEndsOnAnotherThreadIsPoppedByItsOwn) {
  const VendorRun run(GetParam(), [](MockKokkos& kokkos) {
    const std::uint64_t id = kokkos.begin_for("handed over");
    on_another_thread([&] { kokkos.region("helper", [&] { kokkos.end_for(id); }); });
    kokkos.parallel_for("next");
  });
  EXPECT_THAT(run.ranges(), ElementsAre("push handed over", "push helper", "pop helper",
                                        "pop handed over", "push next", "pop next"));
}

// Label: threads
TEST_P(Ranges, SurplusPopAndAnotherThreadsOpenRegionPopNothing) {
  const VendorRun run(GetParam(), [](MockKokkos& kokkos) {
    kokkos.pop();
    on_another_thread([&] { kokkos.push("abandoned"); });
  });
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.ranges(), ElementsAre("push abandoned"));
}

// Label: threads
TEST_P(Ranges, ThreadsThatRunAtOncePopOnlyTheirOwn) {
  const VendorRun run(GetParam(), [](MockKokkos& kokkos) {
    std::vector<std::thread> threads(4);
    for (std::thread& thread : threads) {
      thread = std::thread([&] {
        for (int step = 0; step < 50; ++step) {
          kokkos.push("step");
          const std::uint64_t id = kokkos.begin_for("work");
          on_another_thread([&] { kokkos.end_for(id); });
          kokkos.pop();
        }
      });
    }
    for (std::thread& thread : threads) thread.join();
  });
  std::map<std::string, int> calls;
  for (const std::string& call : run.ranges()) ++calls[call];
  EXPECT_EQ(calls,
            (decltype(calls){
                {"push step", 200}, {"push work", 200}, {"pop work", 200}, {"pop step", 200}}));
}

// Label: threads
TEST_P(Ranges, SectionsOverlapAndStopOnAnyThread) {
  const VendorRun run(GetParam(), [](MockKokkos& kokkos) {
    const std::uint32_t first = kokkos.start_section("first");
    kokkos.start_section("second");
    on_another_thread([&] { kokkos.tool.stop_profile_section(first); });
  });
  EXPECT_THAT(run.ranges(),
              ElementsAre("start first", "start second", "stop first", "stop second"));
}

TEST_P(Ranges, ExitWithoutFinalizeCallsNoDestroyedLibrary) {
  MockOptions set_up_late;
  set_up_late.initializes_tool = false;
  for (const MockOptions& options : {MockOptions{}, set_up_late}) {
    const auto application = [](MockKokkos& kokkos) {
      kokkos.push("open");
      kokkos.start_section("running");
      std::exit(3);
    };
    const VendorRun run(GetParam(), application, {}, options);
    EXPECT_EQ(run.status, 3);
    EXPECT_THAT(run.log, testing::EndsWith("push open\nstart running\n"));
    EXPECT_THAT(run.out, HasSubstr("Complete."));
  }
}

TEST_P(Ranges, FinalizeFromAnOlderExitHandlerCallsNoDestroyedLibrary) {
  const Sandbox folder;
  const Environment environment{
      {"KOKKOS_TOOLS_LIBS", tool(GetParam() + std::string("_connector"))}};
  const Outcome run = folder.fork(with_stand_in(environment), [] {
    static MockKokkos* kokkos = nullptr;
    std::atexit([] { kokkos->finalize(); });
    kokkos = new MockKokkos();
    kokkos->initialize();
    kokkos->start_section("running");
  });
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(folder.read(".log"), testing::EndsWith("start running\n"));
}

#ifdef __linux__
/// Which of these files in ROCm's folder the connector calls.
Lines roctx_chosen_among(const Lines& libraries) {
  const Sandbox folder;
  for (const std::string& name : libraries) {
    folder.write("rocm/lib/" + name, read_file(test_tool("vendor_stand_in")));
  }
  folder.run({test_program("kp_every_event")}, {{"KOKKOS_TOOLS_LIBS", tool("roctx_connector")},
                                                {"ROCM_PATH", folder.path("rocm")},
                                                {"LD_LIBRARY_PATH", ""}});
  return folder.files(".log");
}

TEST(Roctx, PrefersTheSdksLibraryToTheOlderOne) {
  const Outcome bare = Sandbox().run({test_program("kp_every_event")},
                                     {{"KOKKOS_TOOLS_LIBS", tool("roctx_connector")},
                                      {"ROCM_PATH", "absent"},
                                      {"LD_LIBRARY_PATH", ""}});
  if (bare.status == 0 && bare.err.empty()) GTEST_SKIP() << "a real ROCTx would be found first";
  EXPECT_THAT(roctx_chosen_among({"libroctx64.so.4"}), ElementsAre("libroctx64.so.4.log"));
  EXPECT_THAT(roctx_chosen_among({"libroctx64.so.4", "librocprofiler-sdk-roctx.so.1"}),
              ElementsAre("librocprofiler-sdk-roctx.so.1.log"));
}
#endif

TEST(Roctx, MissingOrWrongLibraryCostsOneMessageAndTheNextToolRuns) {
  for (const std::string& library : {std::string("./absent.so"), test_tool("foreign_probe_a")}) {
    const MockRun run(tools({"roctx_connector", "kernel_logger"}), send_every_event,
                      {{"KOKKOS_TOOLS_ROCTX_LIBRARY", library}});
    EXPECT_EQ(run.status, 0);
    EXPECT_THAT(lines_of(run.err),
                ElementsAre(AllOf(HasSubstr(library), HasSubstr("KOKKOS_TOOLS_ROCTX_LIBRARY"))));
    EXPECT_THAT(run.out, HasSubstr("my for"));
  }
}

#ifdef KP_HAS_NVTX
TEST(Nvtx, RunsWithoutAProfiler) {
  const VendorRun run("nvtx", send_every_event, {{"NVTX_INJECTION64_PATH", "./absent.so"}});
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.log + run.err, "");
}
#endif

}  // namespace
}  // namespace kp::test
