// How the reports and timelines show a GPU's own times.
#include <gmock/gmock.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "common/sources/cuda/gpu_run.hpp"

namespace kp::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

/// Its two kernels overlap by one second, so the GPU is busy for 4 + 0.5 + 0.25 s.
void two_streams(MockKokkos& kokkos) {
  kokkos.region("step", [&] {
    launch(kokkos, "left", {0, 0, 2'000'000, 13});
    launch(kokkos, "right", {0, 1'000'000, 3'000'000, 14});
    kokkos.copy("to", "from", 1U << 30U, [] {
      run_on_gpu(of_type(GpuWork::Type::copy_to_gpu, {0, 5'000'000, 500'000, 13}), "cuMemcpyAsync");
    });
    run_on_gpu(named("gemm", {0, 6'000'000, 250'000, 13}));
  });
}

std::string kp_says(const MockRun& run, std::vector<std::string> words) {
  words.insert(words.begin(), program("kp"));
  words.emplace_back(".");
  const Outcome outcome = run.folder.run(words);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return outcome.out;
}

TEST(DeviceOutputs, TheReportHasBusyTimeWaitsStreamsAndBandwidth) {
  const GpuRun run(tool("profile"), two_streams);
  const std::string all = kp_says(run, {"report", "--all"});
  for (const char* row :
       {"timed by the GPU", "GPU busy .* 4.75 s", "Host waiting .* of GPU busy", "In fences",
        "In launches", "right .* 3.00 s", "gemm .* 250 ms .* external",
        "<- from .* 1.00 GiB +500 ms +2.00 GiB/s", "stream 13 .* 2.75 s +3", "GPU 0 .* 4.75 s"}) {
    EXPECT_THAT(all, ContainsRegex(row));
  }
  EXPECT_THAT(kp_says(run, {"report", "--tree"}), ContainsRegex("step +[0-9.,]+% +5.75 s "));
}

TEST(DeviceOutputs, TheGpusIdleTimeGoesToWhatTheHostDidMeanwhile) {
  const GpuRun run(tool("profile"), [](MockKokkos& kokkos) {
    kokkos.region("solve", [&] {
      launch(kokkos, "k", lasting(150'000));
      kokkos.copy("to", "from", 8, [] {
        run_on_gpu(of_type(GpuWork::Type::copy_to_gpu, lasting(50'000, 150'000)), "cuMemcpyAsync");
        sleep_ms(200);
      });
    });
    kokkos.region("output", [] { sleep_ms(300); });
  });
  const auto report = nlohmann::json::parse(kp_says(run, {"report", "--json"}));
  const auto& gpu = report["gpu_budget"];
  EXPECT_NEAR(gpu["kernels"], 0.15, 1e-9);
  EXPECT_NEAR(gpu["copies"], 0.05, 1e-9);
  EXPECT_NEAR(gpu["idle"], report["seconds"].get<double>() - 0.2, 1e-8);
  EXPECT_GE(report["budget"]["copies"], 0.2);
  EXPECT_EQ(gpu["idle_by"][0]["activity"], "blocked");
  EXPECT_EQ(gpu["idle_by"][0]["region"], "output");
  EXPECT_GE(gpu["idle_by"][0]["seconds"], 0.28);
  double sum = 0;
  for (const auto& row : gpu["idle_by"]) sum += row["seconds"].get<double>();
  EXPECT_NEAR(sum, gpu["idle"], 1e-6);
  EXPECT_THAT(kp_says(run, {"report"}), HasSubstr("Host blocked, in output"));

  const auto late = nlohmann::json::parse(kp_says(run, {"report", "--json", "--from", "80%"}));
  EXPECT_EQ(late["gpu_budget"]["kernels"], 0);
  EXPECT_NEAR(late["gpu_budget"]["idle"], late["seconds"], 1e-8);
}

TEST(DeviceOutputs, FlameGraphsHaveOnlyTheGpusTime) {
  const GpuRun run(tool("profile"), two_streams);
  EXPECT_EQ(kp_says(run, {"export", "--format", "folded"}),
            "step;to (Host) <- from (Host) 500000000\nstep;gemm 250000000\n"
            "step;left 2000000000\nstep;right 3000000000\n");
}

TEST(DeviceOutputs, AFenceInsideALaunchCountsOnce) {
  const GpuRun run(tool("profile"), [](MockKokkos& kokkos) {
    kokkos.parallel_reduce("dot", [&] {
      run_on_gpu(lasting(1));
      std::uint64_t id = 0;
      kokkos.tool.begin_fence("wait", cuda_device, &id);
      sleep_ms(5);
      kokkos.tool.end_fence(id);
    });
  });
  const auto report = nlohmann::json::parse(kp_says(run, {"report", "--json"}));
  EXPECT_NEAR(report["launch_seconds"].get<double>() + report["fences"][0]["seconds"].get<double>(),
              by_path(run.profile().tree).at("dot").launch_seconds(), 1e-9);
}

TEST(DeviceOutputs, AnInterruptedRunLeavesOutCallsWhoseRecordsHaveNotCome) {
  const GpuRun run(tool("profile"), [](MockKokkos& kokkos) {
    launch(kokkos, "k", lasting(10));
    GpuWork running;
    running.has_ended = false;
    launch(kokkos, "k", running);
    std::raise(SIGTERM);
  });
  const CallNode kernel = by_path(run.profile().tree).at("k");
  EXPECT_EQ(kernel.timing.calls, 1U);
  EXPECT_NEAR(kernel.work_seconds(), 10e-6, 1e-9);
  EXPECT_THAT(
      run.profile().repairs.back().message,
      HasSubstr("left out, so the GPU was busier than shown (1 in all); the oldest is \"k\""));
}

TEST(DeviceOutputs, RanksAddUp) {
  const GpuRun run(tool("profile"), two_streams);
  Profile other = run.profile();
  other.run.rank = 1;
  ++other.run.pid;
  run.folder.write("other.kp.json", to_profile_json(other));
  const auto report = nlohmann::json::parse(kp_says(run, {"report", "--json"}));
  EXPECT_EQ(report["in_kernels"]["mean"], 4.75);
  EXPECT_EQ(report["gpus"][0]["ranks"], 2);
  EXPECT_EQ(report["gpus"][0]["busy_seconds"], 9.5);
  EXPECT_EQ(report["gpus"][0]["streams"][1]["seconds"], 6);
  EXPECT_EQ(report["copies"][0]["gpu_seconds"], 1);
  EXPECT_EQ(report["kernels"][2]["kind"], "external");
}

TEST(DeviceOutputs, TheChromeTraceHasATrackPerStreamOnTheHostsClock) {
  const GpuRun run(tool("chrome_tracing"), two_streams);
  EXPECT_EQ(run.tool_fences, 1);
  std::map<int, std::string> tracks;
  std::vector<std::string> slices;
  std::map<std::string, nlohmann::json> left;
  for (const auto& event : nlohmann::json::parse(run.folder.read(".json"))) {
    if (event["name"] == "thread_name") tracks[event["tid"]] = event["args"]["name"];
    if (event["name"] == "left") left[event["cat"]] = event;
    if (event["ph"] != "X" || event["cat"] == "[copy]") continue;
    slices.push_back(tracks.at(event["tid"]) + ' ' + event["cat"].get<std::string>() + ' ' +
                     event["name"].get<std::string>());
  }
  EXPECT_THAT(slices, UnorderedElementsAre("thread 0 [region] step", "thread 0 [launch] left",
                                           "thread 0 [launch] right", "GPU 0, stream 13 [for] left",
                                           "GPU 0, stream 14 [for] right",
                                           "GPU 0, stream 13 [transfer] from->to",
                                           "GPU 0, stream 13 [external] gemm"));
  // The stand-in ran it at the time when the tool attached, just before its launch.
  EXPECT_EQ(left["[for]"]["dur"], 2'000'000);
  EXPECT_GT(left["[for]"]["ts"], 0);
  EXPECT_LT(left["[for]"]["ts"], left["[launch]"]["ts"]);
}

TEST(DeviceOutputs, SoHasThePerfettoTrace) {
  const GpuRun run(tool("perfetto_connector"), two_streams);
  const std::string trace = run.folder.read(".pftrace");
  for (const char* text : {"GPU 0, stream 13", "GPU 0, stream 14", "kokkos.launch",
                           "kokkos.parallel_for", "gpu.transfer", "gpu.external", "gemm"}) {
    EXPECT_THAT(trace, HasSubstr(text));
  }
}

}  // namespace
}  // namespace kp::test
