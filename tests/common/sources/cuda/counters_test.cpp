// Label of every test: threads
// How close each kernel is to the GPU's limits, from the stand-in's counters.
#include "common/sources/cuda/gpu_run.hpp"
#include "profiling/cli/commands/runs.hpp"

#if __has_include(<cupti_pmsampling.h>)

namespace kp::test {
namespace {

constexpr const char* sm_active = "sm__cycles_active.avg";
/// What the stand-in driver's memory can move in a sample's 20 us.
constexpr double peak_bytes_per_sample = 2 * 3.201e9 * 6016 / 8 * 20e-6;

/// Runs `launches` in each of three bursts, with the time at which the burst's samples begin. That
/// is an hour ahead, so that it is after the burst's start however slow the test is.
struct CountedRun {
  CountedRun(const std::function<void(MockKokkos&, std::uint64_t)>& launches,
             const std::vector<CounterStretch>& samples, std::uint64_t bursts = 3) {
    const Outcome outcome =
        run_with_driver(folder, {{"KOKKOS_TOOLS_COUNTERS", "on"}}, [&](MockKokkos& kokkos) {
          const auto& counters = *static_cast<const StandInCounters*>(
              dlsym(dlopen(test_tool("stand_in_cupti").c_str(), RTLD_NOW), "stand_in_counters"));
          launch(kokkos, "first", lasting(1));
          for (std::uint64_t burst = 1; burst <= bursts; ++burst) {
            const std::uint64_t begin_us = burst * 3'600'000'000;
            counters.await_burst();
            launches(kokkos, begin_us);
            counters.end_burst(gpu().origin_ns() + begin_us * 1000, samples);
          }
        });
    EXPECT_EQ(outcome.err, "");
    const json report = json_report(folder, ".");
    for (const json& kernel : report.at("kernels"))
      limits[kernel.at("name")] = kernel.value("limits", json());
  }

  double figure(const std::string& kernel, const char* key) const {
    return limits.at(kernel).at(key);
  }

  Sandbox folder;
  std::map<std::string, json> limits;
};

TEST(GpuCounters, GiveEachKernelItsBytesAndVerdictWithoutItsNeighboursSamples) {
  const CounterStretch mixed{1, {{"bytes", 9e9}, {"sm__throughput", 50}, {sm_active, 100}}};
  const CountedRun run(
      [](MockKokkos& kokkos, std::uint64_t begin_us) {
        launch(kokkos, "triad", lasting(120, begin_us + 10));
        launch(kokkos, "series", lasting(120, begin_us + 130));
        launch(kokkos, "gather", lasting(120, begin_us + 250));
        launch(kokkos, "atomics", lasting(120, begin_us + 370));
        launch(kokkos, "halo", lasting(50, begin_us + 490));
      },
      {mixed,
       {5,
        {{"bytes_read", 0.6 * peak_bytes_per_sample},
         {"bytes_write", 0.15 * peak_bytes_per_sample},
         {"sm__throughput", 10},
         {sm_active, 100}}},
       mixed,
       {5, {{"sm__throughput", 90}, {"fp64", 90}, {sm_active, 100}}},
       mixed,
       {5, {{"lts__", 70}, {"l1tex__", 40}, {sm_active, 100}}},
       mixed,
       {5, {{"lts__", 5}, {"sm__throughput", 2}, {sm_active, 80}}},
       mixed,
       mixed,
       mixed});
  EXPECT_NEAR(run.figure("triad", "read_bytes"), 3 * 6 * 0.6 * peak_bytes_per_sample, 1000);
  EXPECT_NEAR(run.figure("triad", "written_bytes"), 3 * 6 * 0.15 * peak_bytes_per_sample, 1000);
  EXPECT_NEAR(run.figure("triad", "bandwidth_share"), 0.75, 1e-6);
  EXPECT_NEAR(run.figure("triad", "headroom"), 1 / 0.75, 1e-6);
  EXPECT_NEAR(run.figure("atomics", "active_share"), 0.8, 1e-6);
  EXPECT_EQ(run.figure("triad", "samples"), 15);
  EXPECT_EQ(run.figure("series", "read_bytes"), 0);
  EXPECT_EQ(run.limits.at("halo"), json({{"verdict", "too_short"}, {"samples", 0}}));
  EXPECT_EQ(run.limits.at("first"), json());

  const std::string text = run_kp(run.folder, {"report", "."}).out;
  const std::string table = text.substr(text.find("GPU limits"));
  EXPECT_EQ(row_with(table, "triad"), "triad memory 1.3x 75% 10% 3.28 TiB/s memory");
  EXPECT_EQ(row_with(table, "series"), "series compute 1.1x 0% 90% 0 B/s FP64");
  EXPECT_EQ(row_with(table, "gather"), "gather memory 1.4x 70% 0% 0 B/s L2 cache");
  EXPECT_EQ(row_with(table, "atomics"), "atomics neither 20.0x 5% 2% 0 B/s L2 cache");
  EXPECT_LE(std::count(text.begin(), text.end(), '\n'), 40);
}

TEST(GpuCounters, GiveNoFigureThatTheSamplesCannotBear) {
  const auto alone = [](MockKokkos& kokkos, std::uint64_t begin_us) {
    launch(kokkos, "k", lasting(200, begin_us));
  };
  const auto verdict_of = [](const CountedRun& run) {
    EXPECT_FALSE(run.limits.at("k").contains("bytes_per_second"));
    return run.limits.at("k").at("verdict");
  };
  const CounterStretch busy{10, {{"bytes", 1e7}, {sm_active, 100}}};
  EXPECT_EQ(verdict_of({alone, {busy}, 2}), "few_samples");
  EXPECT_EQ(verdict_of({alone, {busy, {1, {{"ctxsw", 3e4}}}}}), "shared");
  EXPECT_EQ(verdict_of({alone, {{10}}}), "shared");
  EXPECT_EQ(verdict_of({[&](MockKokkos& kokkos, std::uint64_t begin_us) {
                          alone(kokkos, begin_us);
                          run_on_gpu(
                              of_type(GpuWork::Type::copy_to_gpu, {0, begin_us + 100, 60, 8}),
                              "cuMemcpyAsync");
                        },
                        {busy}}),
            "overlapped");
}

TEST(GpuCounters, WithoutPermissionOneMessageSaysWhatToAskFor) {
  const Sandbox folder;
  const Outcome outcome = run_with_driver(
      folder, {{"KOKKOS_TOOLS_COUNTERS", "on"}, {"STAND_IN_FAILS", "cuptiProfilerInitialize"}},
      [&](MockKokkos& kokkos) { launch(kokkos, "k", lasting(200)); });
  EXPECT_THAT(lines_of(outcome.err),
              ElementsAre(AllOf(HasSubstr("administrator"),
                                HasSubstr("NVreg_RestrictProfilingToAdminUsers=0"))));
  const json report = json_report(folder, ".");
  EXPECT_THAT(report.at("warnings").dump(), HasSubstr("counters cannot be sampled"));
  EXPECT_EQ(report.at("kernels").at(0).at("seconds"), 200e-6);
}

}  // namespace
}  // namespace kp::test

#endif
