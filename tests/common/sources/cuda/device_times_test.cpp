// Label of every test: threads
// Which call path a GPU's records go to.
#include <gmock/gmock.h>
#include <malloc.h>

#include <thread>

#include "common/core/dying/doomed_run.hpp"
#include "common/sources/cuda/gpu_run.hpp"
#include "record/limits.hpp"
#include "support/reports.hpp"

namespace kp::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;
using Type = GpuWork::Type;

constexpr double us = 1e-6;

void expect_timed(const CallNode& node, std::uint64_t calls, double microseconds) {
  EXPECT_EQ(node.timing.calls, calls) << node.label;
  EXPECT_NEAR(node.work_seconds(), microseconds * us, 1e-9) << node.label;
}

TEST(DeviceTimes, GoToTheLabelAndCallPathWithNoFenceButTheLast) {
  const GpuRun run(tool("profile"), [](MockKokkos& kokkos) {
    for (int step = 0; step < 3000; ++step) {
      kokkos.region("step", [&] { launch(kokkos, "axpy", lasting(10)); });
    }
    launch(kokkos, "axpy", lasting(700));
  });
  EXPECT_EQ(run.err, "");
  EXPECT_EQ(run.tool_fences, 1);
  const Profile profile = run.profile();
  EXPECT_EQ(profile.timing, TimingMethod::device);
  const auto nodes = by_path(profile.tree);
  ASSERT_THAT(nodes, ElementsAre(Key("axpy"), Key("step"), Key("step/axpy")));
  expect_timed(nodes.at("step/axpy"), 3000, 30'000);
  expect_timed(nodes.at("axpy"), 1, 700);
  EXPECT_GT(nodes.at("step/axpy").launch_seconds(), 0);
  EXPECT_LT(nodes.at("step/axpy").launch_seconds(), nodes.at("step").timing.seconds);
}

TEST(DeviceTimes, AKernelOfSeveralLaunchesIsOneCall) {
  const GpuRun run(tool("profile"), [](MockKokkos& kokkos) {
    for (int call = 0; call < 2; ++call) {
      kokkos.parallel_scan("scan", [] {
        run_on_gpu(of_type(Type::memset, lasting(1)), "cuMemsetD8Async");
        run_on_gpu(lasting(20));
        run_on_gpu(lasting(300), "cuLaunchKernelEx_ptsz");
        gpu().call("cuLaunchHostFunc");
        gpu().record(of_type(Type::other, lasting(4000)));
      });
    }
    kokkos.parallel_for("empty range", [] { sleep_ms(2); });
  });
  EXPECT_EQ(run.err, "");
  const auto nodes = by_path(run.profile().tree);
  expect_timed(nodes.at("scan"), 2, 642);
  EXPECT_NEAR(nodes.at("scan").timing.durations.shortest(), 321 * us, 1e-9);
  expect_timed(nodes.at("empty range"), 1, 0);
}

TEST(DeviceTimes, AHostKernelOfTheSameLabelKeepsItsHostTime) {
  const GpuRun run(tool("profile"), [](MockKokkos& kokkos) {
    launch(kokkos, "both", lasting(5'000'000));
    kokkos.parallel_for(
        "both", [] { sleep_ms(20); }, serial_device);
  });
  const CallNode both = by_path(run.profile().tree).at("both");
  EXPECT_EQ(both.timing.calls, 2U);
  EXPECT_NEAR(both.gpu_seconds(), 5, 1e-9);
  EXPECT_GT(both.work_seconds(), 5.019);
  EXPECT_NEAR(both.timing.seconds, both.work_seconds() - 5 + both.launch_seconds(), 1e-8);
}

TEST(DeviceTimes, AKernelLaunchedInAHostKernelIsTimedBelowIt) {
  const GpuRun run(tool("profile"), [](MockKokkos& kokkos) {
    kokkos.parallel_for(
        "host", [&] { launch(kokkos, "inner", lasting(5)); }, serial_device);
  });
  const auto nodes = by_path(run.profile().tree);
  ASSERT_THAT(nodes, ElementsAre(Key("host"), Key("host/inner")));
  expect_timed(nodes.at("host/inner"), 1, 5);
}

TEST(DeviceTimes, AHandlerThatExitsInsideMallocDoesNotHang) {
  const Sandbox folder;
  const Outcome run =
      folder.fork(GpuRun::with_stand_in({{"KOKKOS_TOOLS_LIBS", tool("profile")}}), [] {
        static auto* const kokkos = new MockKokkos(MockOptions::gpu());
        gpu();
        // `exit` frees each block of 32 handlers when it has run them, so start a new block.
        const std::size_t heap_bytes = mallinfo2().uordblks;
        for (int added = 0; added < 32 && mallinfo2().uordblks == heap_bytes; ++added)
          std::atexit([] {});
        // This comes after kp's own, and keeps the test program's destructors away from the heap.
        std::atexit([] {
          kokkos->finalize();
          _exit(7);
        });
        kokkos->initialize();
        handle(SIGUSR1, [](int /*signal*/) { std::exit(0); });
        for (int step = 0; step < 500; ++step) launch(*kokkos, std::to_string(step), lasting(2));
        raise_inside_malloc(SIGUSR1);
      });
  EXPECT_EQ(run.status, 7);
  expect_timed(by_path(profile_in(folder).tree).at("499"), 1, 2);
}

TEST(DeviceTimes, EachCopyGetsItsOwnTransferAndKernel) {
  const GpuRun run(tool("profile"), [](MockKokkos& kokkos) {
    kokkos.copy("a", "x", 8,
                [] { run_on_gpu(of_type(Type::copy_to_gpu, lasting(50)), "cuMemcpyAsync"); });
    kokkos.copy("b", "x", 8, [&] { launch(kokkos, "Kokkos::ViewCopy-2D", lasting(6)); });
    kokkos.copy("c", "x", 8, [&] { launch(kokkos, "Kokkos::ViewCopy-2D", lasting(7)); });
    kokkos.copy("d", "x", 8,
                [] { run_on_gpu(of_type(Type::peer_copy, lasting(9)), "cuMemcpyPeerAsync"); });
  });
  const auto nodes = by_path(run.profile().tree);
  EXPECT_EQ(nodes.size(), 6U);
  EXPECT_NEAR(nodes.at(R"("a"="x" (HOST->HOST))").gpu_seconds(), 50 * us, 1e-9);
  expect_timed(nodes.at(R"("b"="x" (HOST->HOST)/Kokkos::ViewCopy-2D)"), 1, 6);
  expect_timed(nodes.at(R"("c"="x" (HOST->HOST)/Kokkos::ViewCopy-2D)"), 1, 7);
  EXPECT_NEAR(nodes.at(R"("d"="x" (HOST->HOST))").gpu_seconds(), 9 * us, 1e-9);
}

TEST(DeviceTimes, WorkFromOutsideKokkosHasItsOwnNameInItsRegion) {
  const GpuRun run(tool("profile"), [](MockKokkos& kokkos) {
    kokkos.region("solve", [] {
      run_on_gpu(named("_ZN6cublas4gemmEi", lasting(80)));
      const std::uint32_t graph = gpu().call("cuGraphLaunch");
      for (const char* node : {"first", "second", "first"})
        gpu().record(named(node, {graph, 0, 4}));
    });
    std::thread([] { run_on_gpu(of_type(Type::memset, lasting(3)), "cuMemsetD8Async"); }).join();
  });
  EXPECT_EQ(run.err, "");
  const auto nodes = by_path(run.profile().tree);
  EXPECT_EQ(nodes.at("solve/first").kind, Kind::external);
  expect_timed(nodes.at("solve/cublas::gemm(int)"), 1, 80);
  expect_timed(nodes.at("solve/first"), 2, 8);
  expect_timed(nodes.at("solve/second"), 1, 4);
  expect_timed(nodes.at("CUDA memset"), 1, 3);
}

TEST(DeviceTimes, ThreadsKeepTheirOwnLaunches) {
  const GpuRun run(tool("profile"), [](MockKokkos& kokkos) {
    const auto work = [&](const std::string& label, std::uint64_t length_us) {
      for (int step = 0; step < 5000; ++step) launch(kokkos, label, lasting(length_us));
    };
    std::thread other(work, "other", 3);
    work("main", 2);
    other.join();
  });
  EXPECT_EQ(run.err, "");
  const auto nodes = by_path(run.profile().tree);
  expect_timed(nodes.at("main"), 5000, 10'000);
  expect_timed(nodes.at("other"), 5000, 15'000);
}

TEST(DeviceTimes, ARecordMayComeManyLaunchesLateAndIdsMayWrap) {
  constexpr std::uint64_t launches = 3 * limits::recent_launches;
  const GpuRun run(tool("profile"), [](MockKokkos& kokkos) {
    std::uint32_t late = 0;
    gpu().set_next_id(UINT32_MAX - 100);
    kokkos.parallel_for("persistent", [&] { late = gpu().call("cuLaunchKernel"); });
    for (std::uint64_t step = 0; step < launches; ++step) launch(kokkos, "short", lasting(1));
    gpu().record({late, 0, 900'000});
  });
  EXPECT_EQ(run.err, "");
  const auto nodes = by_path(run.profile().tree);
  expect_timed(nodes.at("persistent"), 1, 900'000);
  expect_timed(nodes.at("short"), launches, launches);
}

TEST(DeviceTimes, LaunchesWithoutRecordsAreForgottenAndALaterRecordIsStillListed) {
  constexpr std::uint64_t launches = limits::recent_launches + limits::overdue_launches + 1;
  const GpuRun run(tool("profile"), [](MockKokkos& kokkos) {
    gpu().set_next_id(1);
    for (std::uint64_t step = 0; step < launches; ++step)
      kokkos.parallel_for("captured", [] { gpu().call("cuLaunchKernel"); });
    gpu().record({1, 0, 5});
    gpu().record({2, 0, 6});
  });
  EXPECT_THAT(run.err, AllOf(HasSubstr("was not recorded"), HasSubstr("launch was not known"),
                             HasSubstr(std::to_string(launches - 1) + " in all): \"captured\"")));
  const auto nodes = by_path(run.profile().tree);
  expect_timed(nodes.at("captured"), launches, 6);
  expect_timed(nodes.at("kokkos_kernel()"), 1, 5);
}

TEST(DeviceTimes, DroppedAndUnfinishedRecordsAreCounted) {
  const GpuRun run(tool("profile"), [](MockKokkos& kokkos) {
    launch(kokkos, "timed", lasting(10));
    gpu().drop(41);
    GpuWork running;
    running.has_ended = false;
    launch(kokkos, "running", running);
  });
  EXPECT_THAT(run.err, HasSubstr("so GPU times are too low (42 in all)"));
  const Profile profile = run.profile();
  EXPECT_EQ(profile.repairs.at(0).id, "dropped-gpu-record");
  expect_timed(by_path(profile.tree).at("timed"), 1, 10);
  expect_timed(by_path(profile.tree).at("running"), 1, 0);
}

TEST(DeviceTimes, BusyTimeIsTheUnionOverStreamsAndGpus) {
  const GpuRun run(tool("profile"), [](MockKokkos& kokkos) {
    launch(kokkos, "k", {0, 500, 100, 1, 0});
    launch(kokkos, "k", {0, 0, 100, 1, 0});
    launch(kokkos, "k", {0, 50, 100, 2, 0});
    launch(kokkos, "k", {0, 100, 200, 1, 1});
  });
  const DeviceUse use = run.profile().devices;
  EXPECT_NEAR(use.busy_seconds, 400 * us, 1e-9);
  EXPECT_NEAR(use.gpus.at(0).busy_seconds, 250 * us, 1e-9);
  EXPECT_NEAR(use.gpus.at(1).busy_seconds, 200 * us, 1e-9);
  EXPECT_EQ(use.gpus.at(0).streams.at(1).operations, 2U);
  EXPECT_NEAR(use.gpus.at(0).streams.at(2).seconds, 100 * us, 1e-9);
}

TEST(DeviceTimes, StreamsPastTheLimitAreCountedTogether) {
  const GpuRun run(tool("profile"), [](MockKokkos& kokkos) {
    for (std::uint32_t stream = 0; stream < limits::streams + 5; ++stream)
      launch(kokkos, "k", {0, 0, 1, stream});
  });
  const auto streams = run.profile().devices.gpus.at(0).streams;
  EXPECT_EQ(streams.size(), limits::streams + 1);
  EXPECT_EQ(streams.at(GpuUse::other_streams).operations, 5U);
}

TEST(DeviceTimes, AFilteredKernelIsNotMistakenForOutsideWork) {
  const Sandbox patterns;
  patterns.write("filter", "kept\n");
  const GpuRun run(tools({"kernel_filter", "profile"}),
                   [](MockKokkos& kokkos) {
                     launch(kokkos, "kept", lasting(1));
                     launch(kokkos, "other", lasting(2, 10));
                   },
                   {{"KOKKOSP_KERNEL_FILTER", patterns.path("filter")}});
  const Profile profile = run.profile();
  EXPECT_THAT(by_path(profile.tree), ElementsAre(Key("kept")));
  EXPECT_NEAR(profile.devices.busy_seconds, 3 * us, 1e-9);
}

TEST(DeviceTimes, AnExitWithoutFinalizeKeepsThemAndDoesNotWait) {
  const GpuRun run(tool("profile"), [](MockKokkos& kokkos) {
    launch(kokkos, "k", lasting(12));
    std::exit(0);
  });
  EXPECT_EQ(run.tool_fences, 0);
  expect_timed(by_path(run.profile().tree).at("k"), 1, 12);
}

TEST(DeviceTimes, FinalizeLetsGoOfCupti) {
  const GpuRun run(tool("profile"), [](MockKokkos& kokkos) {
    const bool was_attached = gpu().is_attached();
    kokkos.finalize();
    std::exit(was_attached && !gpu().is_attached() ? 0 : 1);
  });
  EXPECT_EQ(run.status, 0);
}

}  // namespace
}  // namespace kp::test
