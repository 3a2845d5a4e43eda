#include <gmock/gmock.h>

#include <thread>

#include "cli/analysis/summary_builder.hpp"
#include "support/every_event.hpp"
#include "support/kokkos_profile.hpp"
#include "support/replay.hpp"
#include "support/reports.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// A run under the profile tool, and what `kp report` makes of its file.
struct Profiled : MockRun {
  explicit Profiled(const Application& application, const Environment& environment = {},
                    const MockOptions& options = {}, const std::string& list = tool("profile"))
      : MockRun(list, application, environment, options),
        profile(profile_of_kokkos(folder.read(".kp.json"))) {
    SummaryBuilder builder;
    builder.add(profile, "file");
    summary = std::move(builder).finish();
  }

  const MemorySpace& host() const { return profile.memory.at(0); }

  Calls fence_calls(Timing FenceRow::*tally = &FenceRow::all) const {
    Calls calls;
    for (const FenceRow& row : summary.fences) {
      if ((row.*tally).calls > 0)
        calls[std::string(origin_name(row.origin)) + ": " + row.name] = (row.*tally).calls;
    }
    return calls;
  }

  std::uint64_t copy_calls(Timing CopyRow::*tally) const {
    std::uint64_t calls = 0;
    for (const CopyRow& row : summary.copies) calls += (row.*tally).calls;
    return calls;
  }

  Profile profile;
  Summary summary;
};

void instance_fence(MockKokkos& kokkos, const char* label, std::uint32_t device = serial_device) {
  std::uint64_t id = 0;
  kokkos.tool.begin_fence(label, device, &id);
  kokkos.tool.end_fence(id);
}

void make_view(MockKokkos& kokkos, const std::string& name, std::uintptr_t header) {
  kokkos.allocate(name, header, 800);
  kokkos.parallel_for("Kokkos::View::initialization [" + name + "] via memset");
}

void copy_between(MockKokkos& kokkos, const char* to, std::uintptr_t to_data, const char* from,
                  std::uintptr_t from_data, std::uint64_t bytes,
                  const char* kernel = "Kokkos::Impl::host_space_deepcopy_double") {
  kokkos.tool.begin_deep_copy(space_handle("Host"), to, pointer_to(to_data), space_handle("Host"),
                              from, pointer_to(from_data), bytes);
  kokkos.parallel_for(kernel);
  kokkos.tool.end_deep_copy();
}

TEST(Profile, HoldsEveryKindOfEvent) {
  const Profiled run(send_every_event,
                     {{"OMPI_COMM_WORLD_RANK", "0"}, {"OMPI_COMM_WORLD_SIZE", "4"}});
  EXPECT_THAT(lines_of(run.out), ElementsAre(HasSubstr(run.folder.path(run.folder.files().at(0)))));
  EXPECT_EQ(run.folder.files().at(0),
            run.profile.run.host + '-' + std::to_string(run.profile.run.pid) + ".kp.json");
  EXPECT_EQ(run.summary.kernels.size(), 4U);
  EXPECT_EQ(run.summary.regions.at(0).label, "my region");
  EXPECT_EQ(run.summary.section_rows.at(0).label, "my section");
  EXPECT_EQ(run.summary.copies.at(0).from, "my source");
  EXPECT_EQ(run.summary.copies.at(0).bytes, 64U);
  EXPECT_EQ(run.fence_calls(), (Calls{{"application: my fence", 1}}));
  EXPECT_EQ(run.host().peak_bytes, 3U << 20U);
  EXPECT_THAT(run.host().peak_regions, ElementsAre("my region"));
  const DualViewUse& dual_view = run.profile.dual_views.at("my dual view");
  EXPECT_EQ(std::tuple(dual_view.syncs_to_device, dual_view.syncs_to_host, dual_view.modifications),
            std::tuple(1U, 0U, 1U));
  EXPECT_EQ(run.profile.run.metadata.at("Kokkos Version"), "4.6.1");
  EXPECT_THAT(run.profile.run.command.at(0), HasSubstr("kp_tool_tests"));
  EXPECT_EQ(run.profile.run.job_ranks, 4);
  EXPECT_TRUE(run.profile.complete && run.profile.run.finalized);
}

TEST(Profile, JobSizeComesFromALauncherThatAgreesOnTheRank) {
  const auto job_ranks = [](const char* slurms_rank) {
    return Profiled(
               send_every_event,
               {{"PMIX_RANK", "3"}, {"SLURM_PROCID", slurms_rank}, {"SLURM_STEP_NUM_TASKS", "8"}})
        .profile.run.job_ranks;
  };
  EXPECT_EQ(job_ranks("3"), 8);
  EXPECT_EQ(job_ranks("0"), 0);
}

TEST(Profile, SaysHowTimesWereTaken) {
  const Application launch = [](MockKokkos& kokkos) { kokkos.parallel_for("work"); };
  EXPECT_EQ(Profiled(launch).profile.timing, TimingMethod::host);
  EXPECT_EQ(Profiled(launch, {}, MockOptions::gpu()).profile.timing, TimingMethod::fenced);
  const Profiled unfenced(launch, {{"KOKKOS_TOOLS_GLOBALFENCES", "0"}}, MockOptions::gpu());
  EXPECT_EQ(unfenced.profile.timing, TimingMethod::launch);
  EXPECT_THAT(
      unfenced.summary.warnings,
      ElementsAre(HasSubstr("not kernel times"), HasSubstr("KOKKOS_TOOLS_DEVICE_TIMING is off")));
  MockOptions without_function = MockOptions::gpu();
  without_function.provides_fence = false;
  EXPECT_EQ(Profiled(launch, {}, without_function).profile.timing, TimingMethod::launch);
}

TEST(Profile, KeepsEachRepairAndThatKernelsWereSelected) {
  const Profiled run(
      [](MockKokkos& kokkos) {
        kokkos.pop();
        kokkos.push("open");
        std::exit(0);
      },
      {}, {}, tools({"kokkos_sampler", "profile"}));
  Lines ids;
  for (const RepairNote& repair : run.profile.repairs) ids.push_back(repair.id);
  EXPECT_THAT(ids, ElementsAre("open-region", "surplus-pop", "selected-kernels"));
  EXPECT_FALSE(run.profile.run.finalized);
  EXPECT_EQ(run.summary.regions.at(0).timing.durations.buckets().size(), 1U);
}

TEST(Profile, SizeDoesNotGrowWithTheLengthOfTheRun) {
  const auto size_after = [](int steps) {
    return Profiled([&](MockKokkos& kokkos) {
             for (int step = 0; step < steps; ++step) {
               send_every_event(kokkos);
               kokkos.allocate("leak", 0x10000 + static_cast<std::uintptr_t>(step), 8);
             }
           })
        .folder.read(".kp.json")
        .size();
  };
  EXPECT_LT(size_after(100'000), 3 * size_after(2000));
}

TEST(Profile, HistogramHasEveryCallAlsoOfNestedKernels) {
  const Profiled run([](MockKokkos& kokkos) {
    for (int launch = 0; launch < 100; ++launch) {
      kokkos.parallel_for(
          "outer", [&] { kokkos.parallel_for("inner", [&] { sleep_ms(launch < 2 ? 10 : 0); }); });
    }
  });
  const Timing& inner = run.summary.kernels.at(1).timing;
  std::uint64_t calls = 0;
  for (const auto bucket : inner.durations.buckets()) calls += bucket.calls;
  EXPECT_EQ(calls, 100U);
  EXPECT_GE(inner.durations.percentile(0.99), 0.0095);
  EXPECT_LE(inner.durations.shortest() * 100, inner.seconds);
  EXPECT_LT(inner.durations.longest(), inner.seconds);
}

TEST(Profile, GlobalFenceCountsOnceHoweverManyBackEndsRaiseIt) {
  const Profiled run(
      [](MockKokkos& kokkos) {
        for (int fence = 0; fence < 3; ++fence) kokkos.fence("global");
        instance_fence(kokkos, "instance", cuda_device);
        instance_fence(kokkos, "instance", serial_device);
      },
      {}, {{cuda_device, openmp_device, serial_device}, "Cuda"});
  EXPECT_EQ(run.fence_calls(), (Calls{{"application: global", 3}, {"application: instance", 2}}));
}

// Label: threads
TEST(Profile, FenceIsIdleOnlyIfAnEarlierOneCoveredAllWork) {
  const Profiled run([](MockKokkos& kokkos) {
    kokkos.fence("first");
    kokkos.fence("idle");
    kokkos.parallel_for("work");
    instance_fence(kokkos, "after a kernel");
    instance_fence(kokkos, "idle");
    kokkos.fence("after a fence of one instance");
    kokkos.copy("a", "b", 8);
    kokkos.fence("after a copy");
    std::thread([&] { kokkos.parallel_for("work"); }).join();
    kokkos.fence("after another thread's kernel");
    kokkos.fence("HostSpace::impl_deallocate before free");
  });
  EXPECT_EQ(run.fence_calls(&FenceRow::idle), (Calls{{"application: idle", 2}}));
}

TEST(Profile, WaitForAScalarIsTheReductions) {
  const Profiled run([](MockKokkos& kokkos) {
    for (const char* kernel : {"dot", "norm", "dot"}) {
      kokkos.parallel_reduce(kernel,
                             [&] { instance_fence(kokkos, "Kokkos::Impl::ParallelReduce<Cuda>"); });
      instance_fence(kokkos, "Kokkos::parallel_reduce: fence due to result being value, not view");
    }
  });
  EXPECT_EQ(run.summary.reduction_waits.at("dot").calls, 2U);
  EXPECT_EQ(run.fence_calls(),
            (Calls{{"reduction: Kokkos::Impl::ParallelReduce<Cuda>", 3},
                   {"reduction: Kokkos::parallel_reduce: fence due to result being value, not view",
                    3}}));
}

TEST(Profile, ViewIsOverwrittenOnlyWhollyAndBeforeAnyUse) {
  const Profiled run([](MockKokkos& kokkos) {
    make_view(kokkos, "whole", 0x1000);
    make_view(kokkos, "in part", 0x2000);
    make_view(kokkos, "read first", 0x3000);
    make_view(kokkos, "after a kernel", 0x4000);
    make_view(kokkos, "but for its last entry", 0x6000);
    make_view(kokkos, "strided", 0x7000);
    copy_between(kokkos, "but for its last entry", 0x6080, "x", 0x9000, 796);
    copy_between(kokkos, "strided", 0x7080, "Scalar", 0x9000, 800, "Kokkos::ViewFill-1D");
    kokkos.allocate("never initialized", 0x5000, 800);
    copy_between(kokkos, "in part", 0x2080, "read first", 0x3080, 400);
    copy_between(kokkos, "whole", 0x1080, "x", 0x9000, 800);
    copy_between(kokkos, "whole", 0x1080, "x", 0x9000, 800);
    copy_between(kokkos, "read first", 0x3080, "x", 0x9000, 800);
    copy_between(kokkos, "never initialized", 0x5080, "x", 0x9000, 800);
    kokkos.parallel_for("work");
    copy_between(kokkos, "after a kernel", 0x4080, "x", 0x9000, 800);
  });
  ASSERT_EQ(run.summary.view_rows.size(), 7U);
  for (const auto& [name, view] : run.summary.view_rows)
    EXPECT_EQ(view.overwritten, name == "whole" ? 1U : 0U) << name;
}

TEST(Profile, ColumnCopiedOntoARowIsNotOntoItself) {
  const Profiled run([](MockKokkos& kokkos) {
    copy_between(kokkos, "a", 0x1080, "a", 0x1080, 800, "Kokkos::ViewCopy-1D");
  });
  EXPECT_EQ(run.copy_calls(&CopyRow::all), 1U);
  EXPECT_EQ(run.copy_calls(&CopyRow::onto_itself), 0U);
}

TEST(Profile, GpuKernelWhoseFenceWasSkippedMakesTheTimesLaunchTimes) {
  const Profiled run(
      [](MockKokkos& kokkos) {
        kokkos.parallel_for(
            "host", [&] { kokkos.parallel_for("gpu"); }, serial_device);
      },
      {}, MockOptions::gpu());
  EXPECT_EQ(run.profile.timing, TimingMethod::launch);
}

TEST(Profile, ViewsOfOneNameShareARow) {
  const Profiled run([](MockKokkos& kokkos) {
    for (std::uintptr_t step = 1; step <= 5; ++step) {
      make_view(kokkos, "kept", step << 16U);
      make_view(kokkos, "temporary", 0x1000);
      kokkos.parallel_for("Kokkos::View::destruction [temporary]", [] { sleep_ms(1); });
      kokkos.free("temporary", 0x1000, 800);
    }
  });
  const ViewUse& temporary = run.profile.views.at("temporary");
  EXPECT_EQ(std::tuple(temporary.allocations, temporary.reallocations, temporary.bytes,
                       temporary.initializations),
            std::tuple(5U, 4U, 4000U, 5U));
  EXPECT_GE(temporary.destruction_seconds, 0.005);
  EXPECT_EQ(run.profile.views.at("kept").reallocations, 0U);
  ASSERT_EQ(run.host().leaked.size(), 1U);
  EXPECT_EQ(std::tuple(run.host().leaked[0].name, run.host().leaked[0].allocations,
                       run.host().leaked[0].bytes),
            std::tuple("kept", 5U, 4000U));
}

TEST(Profile, UnlabelledBlockIsScratchOnlyWhereKokkosLeavesThatUnlabelled) {
  for (const auto& [version, leaks] : {std::pair{"3.7.2", 0U}, {"4.3.1", 0U}, {"4.4.0", 1U}}) {
    const Profiled run(
        [kokkos_version = version](MockKokkos& kokkos) {
          kokkos.tool.declare_metadata("Kokkos Version", kokkos_version);
          kokkos.allocate("[unlabeled]", 0x1000, 8);
          kokkos.allocate("Kokkos::InternalScratchSpace", 0x2000, 8);
        },
        {}, {{openmp_device}, "OpenMP"});
    EXPECT_EQ(run.host().leaked.size(), leaks) << version;
  }
}

TEST(Profile, TimelineIsBoundedAndKeepsThePeakAndTheEnd) {
  const Profiled run([](MockKokkos& kokkos) {
    for (std::uint64_t step = 0; step < 50'000; ++step) {
      kokkos.allocate("buffer", 0x1000, step == 12345 ? 1'000'000 : 100 + step % 7);
      kokkos.free("buffer", 0x1000, 0);
    }
  });
  const std::vector<MemoryPoint>& points = run.host().timeline;
  EXPECT_LE(points.size(), 512U);
  const auto peak = std::max_element(points.begin(), points.end(),
                                     [](auto a, auto b) { return a.bytes < b.bytes; });
  EXPECT_EQ(peak->bytes, 1'000'000U);
  EXPECT_EQ(peak->seconds, run.host().peak_seconds);
  EXPECT_EQ(points.back().bytes, 0U);
  EXPECT_TRUE(std::is_sorted(points.begin(), points.end(),
                             [](auto a, auto b) { return a.seconds < b.seconds; }));
}

TEST(Profile, LeavesTheOtherToolsReportsAsTheyAre) {
  const std::string stream = recorded_stream("examinimd-lj-np1");
  const auto reports = [&](const std::string& list) {
    const MockRun run(
        list, [&](MockKokkos& kokkos) { replay(kokkos, stream); }, {}, MockOptions::no_threshold());
    return std::tuple(calls_of(timer_rows(run.out)), calls_of(top_down_rows(run.out)),
                      memory_block(run.out, "HOST"), logged_fences(run.out));
  };
  const std::string others = tools({"kernel_logger", "kernel_timer", "space_time_stack"});
  const auto without = reports(others);
  ASSERT_FALSE(std::get<0>(without).empty() || std::get<1>(without).empty());
  EXPECT_TRUE(without == reports(others + ';' + tool("profile")));
}

TEST(Profile, UnwritableFileLeavesTheTimersTable) {
  const MockRun run(tool("profile"), send_every_event, {{"KOKKOS_TOOLS_OUTPUT_DIR", "/dev/null"}});
  EXPECT_THAT(lines_of(run.err), ElementsAre(HasSubstr(".kp.json: Not a directory")));
  EXPECT_EQ(timer_rows(run.out).size(), 5U);
}

// The expected figures of these two were counted from the streams' text, without any of kp's code.

TEST(ProfileReplay, ExaMiniMd) {
  const std::string stream = recorded_stream("examinimd-lj-np1");
  const Profiled run([&](MockKokkos& kokkos) { replay(kokkos, stream); });
  EXPECT_EQ(run.host().peak_bytes, 160'890'296U);
  EXPECT_EQ(run.host().at_peak.at(0).name, "Neighbor2D::neighs");
  std::uint64_t never_freed = 0;
  for (const ViewBytes& leak : run.host().leaked) never_freed += leak.allocations;
  EXPECT_EQ(never_freed, 22U);
  EXPECT_EQ(run.copy_calls(&CopyRow::all), 254U);
  EXPECT_EQ(run.copy_calls(&CopyRow::onto_itself), 15U);
  Calls by_origin;
  for (const FenceRow& row : run.summary.fences)
    by_origin[std::string(origin_name(row.origin))] += row.all.calls;
  EXPECT_EQ(by_origin, (Calls{{"application", 120},
                              {"copy", 659},
                              {"free", 112},
                              {"view", 129},
                              {"reduction", 37},
                              {"kokkos", 96}}));
}

TEST(ProfileReplay, Sparta) {
  const std::string stream = recorded_stream("sparta-collide-np1");
  const Profiled run([&](MockKokkos& kokkos) { replay(kokkos, stream); });
  EXPECT_THAT(run.host().leaked, IsEmpty());
  EXPECT_EQ(run.copy_calls(&CopyRow::all), 1184U);
  EXPECT_EQ(run.copy_calls(&CopyRow::empty), 130U);
  std::uint64_t under_type_names = 0;
  for (const JobRow& kernel : run.summary.kernels)
    under_type_names += kernel.is_type_name ? kernel.timing.calls : 0;
  EXPECT_EQ(under_type_names, 541U);
  ASSERT_FALSE(run.summary.fences.empty());
  for (const FenceRow& row : run.summary.fences)
    EXPECT_NE(row.origin, FenceOrigin::application) << row.name;
}

TEST(Profile, TheBackEndsOwnWorkIsNotTheApplications) {
  const Profiled run([](MockKokkos& kokkos) {
    kokkos.allocate("Kokkos::SYCL::USMObjectMem", 0x8000, 64);
    kokkos.allocate("a", 0x1000, 800);
    kokkos.parallel_for("Kokkos::View::initialization [a] via memset",
                        [&] { kokkos.parallel_for("Kokkos::ZeroMemset via parallel_for"); });
    copy_between(kokkos, "a", 0x1080, "x", 0x9000, 800);
    kokkos.parallel_for("work", [&] {
      instance_fence(kokkos, "Kokkos::ThreadsInternal::fence: Unnamed Instance Fence");
    });
    instance_fence(kokkos, "mine");
    kokkos.free("a", 0x1000, 800);
  });
  EXPECT_THAT(run.host().leaked, IsEmpty());
  EXPECT_EQ(run.summary.kernels.size(), 3U);  // The initialization, the copy's, and the work.
  EXPECT_EQ(run.summary.view_rows.at("a").overwritten, 1U);
  EXPECT_EQ(run.fence_calls(),
            (Calls{{"application: mine", 1},
                   {"kokkos: Kokkos::ThreadsInternal::fence: Unnamed Instance Fence", 1}}));
  EXPECT_THAT(run.fence_calls(&FenceRow::idle), IsEmpty());
}

}  // namespace
}  // namespace kp::test
