// What the GPU's records say beyond times: how kernels were launched, and which copies were
// pageable.
#include "common/sources/cuda/gpu_run.hpp"
#include "profiling/cli/commands/runs.hpp"

namespace kp::test {
namespace {

constexpr const char* md_range_reduction =
    "_ZN6Kokkos4Impl33cuda_parallel_launch_local_memoryINS0_14ParallelReduceI1FNS_"
    "13MDRangePolicyIJEEEEEEEvT_";
constexpr const char* md_range_for =
    "_ZN6Kokkos4Impl33cuda_parallel_launch_local_memoryINS0_11ParallelForI1FNS_"
    "13MDRangePolicyIJEEEEEEEvT_";

GpuWork shaped(std::int32_t blocks, std::int32_t threads, std::uint16_t registers = 32,
               std::int32_t shared_bytes = 0) {
  GpuWork work = lasting(1000);
  work.grid = {blocks, 1, 1};
  work.block = {1, threads, 1};
  work.registers = registers;
  work.shared_bytes = shared_bytes;
  return work;
}

struct RunWithDriver {
  explicit RunWithDriver(const Application& application, const Sandbox& folder,
                         const std::string& name = "run") {
    const Outcome outcome =
        run_with_driver(folder, {{"KOKKOS_TOOLS_OUTPUT_DIR", name}}, application);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    report = json_report(folder, name);
    for (const json& kernel : report.at("kernels"))
      shapes[kernel.at("name")] = kernel.value("launch_shapes", json());
  }

  json report;
  std::map<std::string, json> shapes;
};

// The first five are what Nsight Compute gives for kernels of ExaMiniMD on an H200.
TEST(LaunchFacts, OccupancyAndItsLimitFollowFromTheGpu) {
  const std::vector<std::tuple<GpuWork, double, std::string>> cases{
      {shaped(10, 128, 32), 1, "threads"},
      {shaped(10, 128, 38), 0.75, "registers"},
      {shaped(10, 128, 44), 0.625, "registers"},
      {shaped(10, 256, 56), 0.5, "registers"},
      {shaped(10, 32, 18), 0.5, "blocks"},
      {shaped(10, 256, 32, 57'345), 0.375, "shared memory"},  // A byte less would fit four blocks.
      {shaped(10, 256, 32, 57'344), 0.5, "shared memory"}};
  const Sandbox folder;
  RunWithDriver run(
      [&](MockKokkos& kokkos) {
        for (std::size_t index = 0; index < cases.size(); ++index)
          launch(kokkos, std::to_string(index), std::get<0>(cases[index]));
      },
      folder);
  for (std::size_t index = 0; index < cases.size(); ++index) {
    const json& shape = run.shapes[std::to_string(index)].at(0);
    EXPECT_EQ(shape.at("occupancy"), std::get<1>(cases[index])) << index;
    EXPECT_EQ(shape.at("limited_by"), std::get<2>(cases[index])) << index;
  }
  const json& gpu = run.report.at("hardware").at("gpus").at(0);
  EXPECT_EQ(gpu.at("name"), "Stand-in H200");
  EXPECT_EQ(gpu.at("memory_bytes_per_second"), 4'814'304'000'000);
  const std::string text = run_kp(folder, {"report", "--all", "run"}).out;
  EXPECT_THAT(text, HasSubstr("Stand-in H200 with 132 multiprocessors"));
  EXPECT_EQ(row_with(text, "62.5%"), "2 62.5% registers 44");
}

TEST(LaunchFacts, GridsOfOneSizeShareARowAndTheirNumberIsBounded) {
  const Sandbox folder;
  RunWithDriver run(
      [](MockKokkos& kokkos) {
        for (const int blocks : {2112, 3168, 2}) launch(kokkos, "particles", shaped(blocks, 128));
        for (int threads = 1; threads <= 100; ++threads)
          launch(kokkos, "tuned", shaped(1, threads));
      },
      folder);
  ASSERT_THAT(run.shapes["particles"], SizeIs(2));
  const json& longest = run.shapes["particles"][0];
  EXPECT_EQ(longest.at("launches"), 2);
  EXPECT_EQ(longest.at("grid"), json({3168, 1, 1}));
  EXPECT_EQ(longest.at("waves"), 1.25);
  EXPECT_THAT(run.shapes["tuned"], SizeIs(16));
}

TEST(LaunchFacts, WithoutTheDriverOnlyTheOccupancyIsMissing) {
  const GpuRun run(tool("profile"),
                   [](MockKokkos& kokkos) { launch(kokkos, "few", shaped(2, 128)); });
  const LaunchShape shape = by_path(run.profile().tree).at("few").shapes.all().at(0).shape;
  EXPECT_EQ(shape.block_threads(), 128);
  EXPECT_EQ(shape.limit, OccupancyLimit::unknown);
  EXPECT_THAT(json_report(run.folder, ".").at("findings"), IsEmpty());
}

void reduce_with(MockKokkos& kokkos, const std::string& label, void* argument) {
  kokkos.parallel_reduce(label, [&] {
    GpuWork work = named(md_range_reduction, shaped(256, 256));
    work.launch = gpu().launch_with(md_range_reduction, argument);
    gpu().record(work);
  });
}

TEST(LaunchFacts, TileOfAReductionIsReadFromItsArgument) {
  const Sandbox folder;
  RunWithDriver run(
      [](MockKokkos& kokkos) {
        // A functor's members, then the bounds, the tile, and the numbers of tiles.
        std::array<std::int64_t, 12> good{7, 4096, 4096, 0, 0, 4096, 4096, 64, 4, 64, 1024, 65'536};
        reduce_with(kokkos, "good", good.data());
        good.fill(0);
        std::array<std::int64_t, 14> poor{-1, 1, 1, 1, 101, 101, 101, 16, 2, 2, 7, 50, 50, 17'500};
        reduce_with(kokkos, "poor", poor.data());
        std::vector<std::int64_t> on_heap(poor.begin(), poor.end());  // Its end is not known.
        reduce_with(kokkos, "unknown", on_heap.data());
        launch(kokkos, "for", named(md_range_for, shaped(100, 32)));
      },
      folder);
  for (const auto& [kernel, points] :
       {std::pair{"good", 256}, {"poor", 64}, {"unknown", 0}, {"for", 32}})
    EXPECT_EQ(run.shapes[kernel].at(0).at("tile_points"), points) << kernel;
  Lines poorly_tiled;
  for (const json& finding : run.report.at("findings")) {
    if (finding.at("id") == "poor-tile") poorly_tiled.push_back(finding.at("subject"));
  }
  EXPECT_THAT(poorly_tiled, ElementsAre("poor"));
}

TEST(LaunchFacts, FocusKeepsWhetherKernelsOverlapped) {
  for (const std::uint64_t second_begin_us : {0U, 1000U}) {
    const Sandbox folder;
    const RunWithDriver run(
        [&](MockKokkos& kokkos) {
          kokkos.region("step", [&] {
            GpuWork work = shaped(2, 128);
            launch(kokkos, "few", work);
            work.begin_us = second_begin_us;
            work.stream = 8;
            launch(kokkos, "few", work);
            kokkos.tool.begin_fence("wait", cuda_device, &work.begin_us);
            sleep_ms(2);
            kokkos.tool.end_fence(work.begin_us);
          });
        },
        folder);
    const std::string text = run_kp(folder, {"report", "--focus", "step", "run"}).out;
    EXPECT_THAT(lines_with(text, "low-parallelism"), SizeIs(second_begin_us > 0 ? 1 : 0)) << text;
  }
}

TEST(LaunchFacts, DiffShowsWhatChanged) {
  const Sandbox folder;
  for (const auto& [name, registers] :
       {std::pair<const char*, std::uint16_t>{"old", 32}, {"new", 64}}) {
    const GpuWork work = shaped(10'000, 128, registers);
    const RunWithDriver run([&](MockKokkos& kokkos) { launch(kokkos, "force", work); }, folder,
                            name);
  }
  const std::string text = run_kp(folder, {"diff", "old", "new"}).out;
  EXPECT_EQ(row_with(text, "registers"), "force registers 32 64");
  EXPECT_EQ(row_with(text, "occupancy"), "force occupancy 100.0% 50.0%");
  EXPECT_THAT(text, Not(HasSubstr("grid")));
}

TEST(LaunchFacts, CopyKnowsItsPageableBytes) {
  const GpuRun run(tool("profile"), [](MockKokkos& kokkos) {
    GpuWork work = of_type(GpuWork::Type::copy_to_gpu, lasting(500));
    kokkos.copy("pinned", "a", 4096, [&] { run_on_gpu(work, "cuMemcpyAsync"); });
    work.pageable_bytes = 4096;
    kokkos.copy("pageable", "a", 4096, [&] { run_on_gpu(work, "cuMemcpyAsync"); });
  });
  std::map<std::string, int> bytes;
  const json report = json_report(run.folder, ".");
  for (const json& copy : report.at("copies")) bytes[copy.at("to")] = copy.at("pageable_bytes");
  EXPECT_EQ(bytes, (std::map<std::string, int>{{"pageable", 4096}, {"pinned", 0}}));
}

TEST(LaunchFacts, DriversTimeGoesToTheViewThatItAllocated) {
  const GpuRun run(tool("profile"), [](MockKokkos& kokkos) {
    for (int call = 0; call < 2; ++call) gpu().call("cuMemAlloc_v2");
    kokkos.allocate("asked", 0x1000, 64, "Cuda");
    kokkos.allocate("pooled", 0x2000, 64, "Cuda");
  });
  EXPECT_GT(run.profile().views.at("asked").allocator_seconds, 0);
  EXPECT_EQ(run.profile().views.at("pooled").allocator_seconds, 0);
}

}  // namespace
}  // namespace kp::test
