// Label of every test: threads
// A light run, which times the GPU only in bursts. The runs go on until some bursts have passed, so
// no test depends on how fast the machine is.
#include <filesystem>
#include <thread>

#include "common/sources/cuda/gpu_run.hpp"
#include "profiling/cli/commands/runs.hpp"

namespace kp::test {
namespace {

Environment light_with(Environment more = {}) {
  more.insert({{"KOKKOS_TOOLS_LIGHT", "on"}, {"KOKKOS_TOOLS_LIGHT_GAP_SECONDS", "0.03"}});
  return more;
}

void wait_for_gpu(const MockKokkos& kokkos) {
  gpu().call("cuCtxSynchronize");
  kokkos.fence("wait");
}

/// Work that follows all earlier work.
GpuWork next_lasting(std::uint64_t length_us) {
  static std::uint64_t end_us = 0;
  return lasting(length_us, std::exchange(end_us, end_us + length_us));
}

void step(MockKokkos& kokkos) {
  launch(kokkos, "axpy", next_lasting(10));
  sleep_ms(1);
  wait_for_gpu(kokkos);
}

/// Long past the end of the first burst, had there been one.
void step_for_a_while(MockKokkos& kokkos) {
  for (int count = 0; count < 20; ++count) step(kokkos);
  std::printf("detached %d times\n", gpu().detachments());
}

TEST(LightTiming, CountsAllCallsAndEstimatesTheirTimeFromTheBursts) {
  const GpuRun run(
      tool("profile"),
      [](MockKokkos& kokkos) {
        launch(kokkos, "set-up", next_lasting(70));
        int steps = 0;
        for (bool has_run_unseen = false; gpu().detachments() < 6; ++steps) {
          if (!gpu().is_attached() && !std::exchange(has_run_unseen, true))
            launch(kokkos, "rare", next_lasting(30));
          kokkos.parallel_for("halo");  // Half of its calls have an empty range.
          launch(kokkos, "halo", next_lasting(4));
          step(kokkos);
        }
        std::printf("%d\n", steps);
      },
      light_with());
  EXPECT_EQ(run.err, "");
  EXPECT_EQ(run.tool_fences, 1);
  const auto steps = std::stoull(run.out);
  const Profile profile = run.profile();
  const auto nodes = by_path(profile.tree);
  EXPECT_EQ(profile.gpu_bursts.count, 6);
  EXPECT_EQ(nodes.at("axpy").timing.calls, steps);
  EXPECT_EQ(nodes.at("halo").timing.calls, 2 * steps);
  EXPECT_EQ(nodes.at("wait").timing.calls, steps);
  const auto count = static_cast<double>(steps);
  EXPECT_NEAR(nodes.at("axpy").gpu_seconds(), count * 10e-6, 2e-9);
  EXPECT_NEAR(nodes.at("halo").gpu_seconds(), count * 4e-6, 2e-9);
  EXPECT_NEAR(nodes.at("axpy").slices.sum(Sliced::gpu_seconds), count * 10e-6, 1e-6);
  EXPECT_NEAR(profile.devices.busy_seconds, count * 14e-6 + 70e-6, 1e-8);
  EXPECT_EQ(nodes.at("set-up").gpu_seconds(), 70e-6);
  EXPECT_EQ(nodes.at("set-up").metrics.number(metric::gpu_margin_seconds), 0);
  EXPECT_EQ(nodes.at("rare").gpu_seconds(), 0);

  const std::string text = run_kp(run.folder, {"report", "--all", "."}).out;
  const std::string kernels = text.substr(text.find("\nKernels"));
  EXPECT_THAT(text, AllOf(HasSubstr("GPU times are estimates"), HasSubstr("no burst has timed")));
  EXPECT_THAT(row_with(text, "GPU busy"), HasSubstr("+/-"));
  EXPECT_THAT(row_with(kernels, "axpy"), HasSubstr("+/-"));
  EXPECT_THAT(row_with(kernels, "rare"), testing::StartsWith("rare - - not timed 1"));
  EXPECT_THAT(row_with(run_kp(run.folder, {"report", "--tree", "--all", "."}).out, "  axpy"),
              HasSubstr("+/-"));
  const json report = json_report(run.folder, ".");
  EXPECT_EQ(report.at("gpu_estimates").at("bursts"), 6);
  EXPECT_EQ(report.at("kernels").back().at("untimed_calls"), 1);
}

TEST(LightTiming, SwitchesAfterACopyAndNeverInsideIt) {
  const GpuRun run(
      tool("profile"),
      [](MockKokkos& kokkos) {
        while (gpu().detachments() < 3) {
          kokkos.copy("to", "from", 8, [&] {
            wait_for_gpu(kokkos);
            run_on_gpu(of_type(GpuWork::Type::copy_to_gpu, next_lasting(5)), "cuMemcpyAsync");
            wait_for_gpu(kokkos);
          });
          sleep_ms(1);
        }
      },
      light_with());
  const CallNode copy = run.profile().tree.at(1);
  EXPECT_NEAR(copy.gpu_seconds(), static_cast<double>(copy.timing.calls) * 5e-6, 2e-9);
}

TEST(LightTiming, EstimatesAGraphsWorkWhichKokkosDoesNotCount) {
  const GpuRun run(
      tool("profile"),
      [](MockKokkos& kokkos) {
        while (gpu().detachments() < 4) {
          run_on_gpu(named("node", next_lasting(20)), "cuGraphLaunch");
          sleep_ms(1);
          wait_for_gpu(kokkos);
        }
      },
      light_with());
  const CallNode node = by_path(run.profile().tree).at("node");
  double seen_calls = 0;
  for (const auto bucket : node.timing.durations.buckets())
    seen_calls += static_cast<double>(bucket.calls);
  EXPECT_GT(node.gpu_seconds(), seen_calls * 20e-6);
  EXPECT_NEAR(node.gpu_seconds(), static_cast<double>(node.timing.calls) * 20e-6, 11e-6);
}

TEST(LightTiming, StaysAttachedWhereDetachingIsInDoubt) {
  const auto expect_exact = [](const GpuRun& run, const std::string& reason) {
    EXPECT_THAT(run.out, HasSubstr("detached 0 times")) << reason;
    EXPECT_THAT(lines_with(run.err, "timed throughout"), ElementsAre(HasSubstr(reason)));
    EXPECT_FALSE(run.profile().has_gpu_estimates());
    EXPECT_EQ(by_path(run.profile().tree).at("axpy").gpu_seconds(), 200e-6);
  };
  const auto after_other_thread = [](const Application& work) {
    return [work](MockKokkos& kokkos) {
      launch(kokkos, "first", next_lasting(1));
      std::thread([&] { work(kokkos); }).join();
      step_for_a_while(kokkos);
    };
  };
  const std::string profile = tool("profile");
  expect_exact(
      {profile, after_other_thread([](MockKokkos&) { gpu().call("cuStreamQuery"); }), light_with()},
      "several threads call CUDA");
  expect_exact(
      {profile, after_other_thread([](MockKokkos& kokkos) { launch(kokkos, "other", lasting(1)); }),
       light_with()},
      "several threads use it");
  expect_exact({tools({"profile", "chrome_tracing"}), step_for_a_while, light_with()},
               "another tool");
  expect_exact({profile, step_for_a_while, light_with({{"KOKKOS_TOOLS_COUNTERS", "on"}})},
               "counters");
}

TEST(LightTiming, NeverDetachesWhileTheGpuMayBeWorking) {
  const GpuRun run(
      tool("profile"),
      [](MockKokkos& kokkos) {
        for (int count = 0; count < 20; ++count) {
          gpu().call("cuCtxSynchronize");
          launch(kokkos, "axpy", next_lasting(10));
          sleep_ms(1);
          kokkos.fence("the driver saw no wait");
        }
      },
      light_with());
  EXPECT_EQ(run.status, 0);
  EXPECT_FALSE(run.profile().has_gpu_estimates());
}

TEST(LightTiming, SaysSoIfAnotherToolTakesCuptiBetweenTheBursts) {
  const GpuRun run(
      tool("profile"),
      [](MockKokkos& kokkos) {
        while (gpu().is_attached() || gpu().detachments() == 0) step(kokkos);
        setenv("STAND_IN_FAILS", "cuptiSubscribe", 1);
        while (std::filesystem::file_size("/proc/self/fd/2") == 0) step(kokkos);
        step(kokkos);
      },
      light_with());
  EXPECT_THAT(lines_of(run.err), ElementsAre(HasSubstr("holds CUPTI's one subscription")));
  // One burst cannot tell how far to trust it.
  const CallNode axpy = by_path(run.profile().tree).at("axpy");
  EXPECT_GE(axpy.metrics.number(metric::gpu_margin_seconds), 19e-6);
}

}  // namespace
}  // namespace kp::test
