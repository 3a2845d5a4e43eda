// Which tools get a GPU's own times, and what happens where those are not to be had.
#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>

#include "common/sources/cuda/gpu_run.hpp"
#include "support/reports.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// By the GPU's account it is far longer than any test.
void long_kernel(MockKokkos& kokkos) {
  launch(kokkos, "long", lasting(1'000'000'000));
  run_on_gpu(named("outside", lasting(1)));
}

Environment without_fences() { return {{"KOKKOS_TOOLS_GLOBALFENCES", "0"}}; }

double timer_seconds(const MockRun& run) { return timer_rows(run.out).at("ParFor long").seconds; }

TEST(TimingChoice, TheTimerFencesByDefaultAndLeavesCuptiAlone) {
  const GpuRun run(tool("kernel_timer"), [](MockKokkos& kokkos) {
    long_kernel(kokkos);
    if (gpu().is_attached()) std::abort();
  });
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.tool_fences, 2);
  EXPECT_LT(timer_seconds(run), 100);
}

TEST(TimingChoice, WithoutFencesTheTimerHasDeviceTimesAndOnlyKokkossKernels) {
  const GpuRun run(tool("kernel_timer"), long_kernel, without_fences());
  EXPECT_EQ(run.err, "");
  EXPECT_EQ(calls_of(timer_rows(run.out)), (Calls{{"ParFor long", 1}}));
  EXPECT_EQ(timer_seconds(run), 1000);
}

TEST(TimingChoice, BesideTheProfileTheTimerKeepsItsFencedTimes) {
  const GpuRun run(tools({"kernel_timer", "profile"}), long_kernel);
  EXPECT_EQ(run.tool_fences, 3);
  EXPECT_LT(timer_seconds(run), 100);
  EXPECT_EQ(by_path(run.profile().tree).at("long").work_seconds(), 1000);
}

TEST(TimingChoice, WithoutFencesTheStackWarnsOfLaunchTimes) {
  const GpuRun run(tools({"space_time_stack", "profile"}), long_kernel, without_fences());
  EXPECT_THAT(run.err, HasSubstr("space-time-stack shows launch times"));
  EXPECT_EQ(run.profile().timing, TimingMethod::device);
  EXPECT_EQ(GpuRun(tool("space_time_stack"), long_kernel).err, "");
}

TEST(TimingChoice, EitherSettingGivesAFencedProfileWithNoMessage) {
  for (const Environment& choice : {Environment{{"KOKKOS_TOOLS_GLOBALFENCES", "on"}},
                                    Environment{{"KOKKOS_TOOLS_DEVICE_TIMING", "off"}}}) {
    const GpuRun run(tool("profile"), long_kernel, choice);
    EXPECT_EQ(run.err, "");
    EXPECT_EQ(run.tool_fences, 2);
    EXPECT_EQ(run.profile().timing, TimingMethod::fenced);
  }
}

TEST(TimingChoice, AHostProgramLeavesCuptiAlone) {
  const GpuRun run(tool("profile"), [](MockKokkos&) { std::exit(gpu().is_attached() ? 1 : 0); }, {},
                   {});
  EXPECT_EQ(run.status, 0);
}

TEST(TimingChoice, WithoutMetadataTheFirstKernelIsTimedToo) {
  MockOptions options = MockOptions::gpu();
  options.initializes_tool = false;
  const GpuRun run(tool("profile"), long_kernel, {}, options);
  EXPECT_EQ(by_path(run.profile().tree).at("long").work_seconds(), 1000);
}

TEST(TimingChoice, ASecondAsynchronousBackEndBringsFencesBack) {
  constexpr std::uint32_t hpx_device = 0x05000001;
  const auto application = [](MockKokkos& kokkos) {
    long_kernel(kokkos);
    kokkos.parallel_for("task", {}, hpx_device);
  };
  const GpuRun run(tool("profile"), application);
  EXPECT_EQ(run.tool_fences, 3);
  EXPECT_EQ(run.profile().timing, TimingMethod::device);
  EXPECT_EQ(GpuRun(tool("profile"), application, without_fences()).profile().timing,
            TimingMethod::launch);
}

void expect_fallback(Environment environment, const std::string& cause,
                     const MockOptions& options = MockOptions::gpu(),
                     const std::string& list = tool("profile")) {
  SCOPED_TRACE(cause);
  const auto application = [](MockKokkos& kokkos) {
    long_kernel(kokkos);
    if (gpu().is_attached()) std::abort();
  };
  const GpuRun fenced(list, application, environment, options);
  EXPECT_THAT(fenced.err, AllOf(HasSubstr(cause), HasSubstr("timed between fences")));
  EXPECT_EQ(std::count(fenced.err.begin(), fenced.err.end(), '\n'), 1);
  EXPECT_EQ(fenced.tool_fences, 2);
  EXPECT_EQ(fenced.profile().timing, TimingMethod::fenced);
  EXPECT_THAT(fenced.profile().repairs.at(0).message, HasSubstr(cause));

  environment.merge(without_fences());
  const GpuRun unfenced(list, application, environment, options);
  EXPECT_THAT(unfenced.err, AllOf(HasSubstr(cause), HasSubstr("launch times")));
  EXPECT_EQ(unfenced.tool_fences, 0);
  EXPECT_EQ(unfenced.profile().timing, TimingMethod::launch);
}

TEST(TimingChoice, FallsBackWithoutACuptiThatFits) {
  expect_fallback({{"KOKKOS_TOOLS_CUPTI_LIBRARY", "/nowhere/libcupti.so"}}, "no usable CUPTI");
  expect_fallback({{"KOKKOS_TOOLS_CUPTI_LIBRARY", tool("core")}}, "has no cuptiGetVersion");
  expect_fallback({{"STAND_IN_VERSION", "17"}}, "interface version 17");
  expect_fallback({{"STAND_IN_VERSION", "990000"}}, "interface version 990000");
}

TEST(TimingChoice, FallsBackIfCuptiRefuses) {
  expect_fallback({{"STAND_IN_FAILS", "cuptiSubscribe"}}, "holds CUPTI's one subscription");
  for (const std::string call : {"cuptiEnableCallback", "cuptiActivityRegisterTimestampCallback",
                                 "cuptiActivityRegisterCallbacks", "cuptiActivityEnable"}) {
    expect_fallback({{"STAND_IN_FAILS", call}}, call + " failed with CUPTI_ERROR_NOT_INITIALIZED");
  }
}

TEST(TimingChoice, AFatalErrorInCuptiCostsOneMessageThatTheProfileKeeps) {
  if (gpu().fail == nullptr) GTEST_SKIP() << "needs the headers of CUDA 12.2 or later";
  for (const char* details : {"out of buffers", static_cast<const char*>(nullptr)}) {
    const auto application = [&](MockKokkos& kokkos) {
      long_kernel(kokkos);
      gpu().fail(details);
      launch(kokkos, "later", lasting(5));
    };
    const GpuRun run(tool("profile"), application, {{"PMIX_RANK", "3"}});
    const auto tells_cause =
        AllOf(HasSubstr(details != nullptr ? "(CUPTI_ERROR_NOT_INITIALIZED: out of buffers)"
                                           : "(CUPTI_ERROR_NOT_INITIALIZED)"),
              HasSubstr("later kernels count with no time"));
    EXPECT_THAT(lines_of(run.err), testing::ElementsAre(tells_cause));
    EXPECT_THAT(run.profile().repairs,
                testing::ElementsAre(testing::Field(&RepairNote::message, tells_cause)));
    EXPECT_EQ(by_path(run.profile().tree).at("long").work_seconds(), 1000);
    EXPECT_EQ(by_path(run.profile().tree).at("later").timing.calls, 1U);
  }
}

TEST(TimingChoice, FallsBackOnOtherGpus) {
  expect_fallback({}, "only for CUDA", {{0x03000001, serial_device}, "HIP"});
  expect_fallback({}, "only for CUDA", {{0x07000001, serial_device}, "SYCL"});
}

TEST(TimingChoice, FallsBackWithoutTheModule) {
  const Sandbox copies;
  const std::filesystem::path profile = tool("profile");
  const std::filesystem::path core = tool("core");
  for (const auto& library : {profile, core})
    std::filesystem::copy_file(library, copies.path(library.filename()));
  expect_fallback({}, "lacks its module", MockOptions::gpu(), copies.path(profile.filename()));
}

TEST(TimingChoice, OnlyRankZeroTellsOfFencesButEveryRankOfLaunchTimes) {
  Environment environment{{"STAND_IN_FAILS", "cuptiSubscribe"}, {"PMIX_RANK", "3"}};
  EXPECT_EQ(GpuRun(tool("profile"), long_kernel, environment).err, "");
  environment.merge(without_fences());
  EXPECT_THAT(GpuRun(tool("kernel_timer"), long_kernel, environment).err,
              HasSubstr("launch times"));
}

}  // namespace
}  // namespace kp::test
