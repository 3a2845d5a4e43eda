// Events that are missing, surplus or odd, and those that come on another thread.
#include <future>
#include <thread>

#include "common/core/all_reports.hpp"

namespace kp::test {
namespace {

TEST(ImperfectInput, RegionsOpenAtTheEndAreClosedThere) {
  const AllReports run([](MockKokkos& kokkos) {
    kokkos.push("outer");
    kokkos.push("inner");
    kokkos.parallel_for("work");
    sleep_ms(20);
  });
  EXPECT_EQ(calls_of(run.timer),
            (Calls{{"Region outer", 1}, {"Region inner", 1}, {"ParFor work", 1}}));
  EXPECT_GE(run.timer.at("Region inner").seconds, 0.02);
  EXPECT_EQ(run.tree.count("outer [region]/inner [region]/work [for]"), 1U);
  EXPECT_THAT(run.warnings, ElementsAre(HasSubstr(R"((2 in all): "inner", "outer")")));
  EXPECT_THAT(lines_with(run.folder.read(".mem_events"), "PopRegion"), SizeIs(2));
}

TEST(ImperfectInput, SurplusPopsAreIgnored) {
  const AllReports run([](MockKokkos& kokkos) {
    kokkos.pop();
    kokkos.region("real");
    kokkos.parallel_for("work", [&] { kokkos.pop(); });
  });
  EXPECT_EQ(calls_of(run.tree), (Calls{{"real [region]", 1}, {"work [for]", 1}}));
  EXPECT_THAT(run.warnings, ElementsAre(AllOf(HasSubstr("popRegion"), HasSubstr("(2 in all)"))));
  EXPECT_THAT(lines_with(run.folder.read(".mem_events"), "PopRegion"), SizeIs(1));
}

TEST(ImperfectInput, PopTooManyNamesTheLastRegionThatEnded) {
  const AllReports run([](MockKokkos& kokkos) {
    kokkos.region("set up");
    kokkos.region("solve", [&] { kokkos.region("sweep"); });
    kokkos.pop();
  });
  EXPECT_THAT(run.warnings,
              ElementsAre(testing::EndsWith(R"((1 in all); the last region to end was "solve")")));
}

// Label: threads
TEST(ImperfectInput, RegionMayBePoppedOnAnotherThread) {
  const AllReports run([](MockKokkos& kokkos) {
    for (int task = 0; task < 3; ++task) {
      kokkos.push("task");
      kokkos.push("part");
      std::thread([&] {
        kokkos.region("its own");
        kokkos.pop();
      }).join();
      kokkos.parallel_for("in the task");
      std::thread([&] { kokkos.pop(); }).join();
      kokkos.parallel_for("between tasks");
    }
    kokkos.push("last");
    std::thread([&] { kokkos.pop(); }).join();
    sleep_ms(20);
  });
  EXPECT_EQ(calls_of(run.tree), (Calls{{"task [region]", 3},
                                       {"task [region]/part [region]", 3},
                                       {"task [region]/in the task [for]", 3},
                                       {"its own [region]", 3},
                                       {"between tasks [for]", 3},
                                       {"last [region]", 1}}));
  const double run_seconds = std::stod(words_of(lines_with(run.out, "TOTAL TIME").at(0)).at(2));
  EXPECT_LE(run.timer.at("Region task").seconds + run.timer.at("Region last").seconds,
            run_seconds - 0.019);
  EXPECT_THAT(lines_with(run.out, "Exiting profiling region"), SizeIs(10));
  EXPECT_THAT(run.warnings, IsEmpty());
}

// Label: threads
TEST(ImperfectInput, RegionMayBePoppedAfterItsThreadHasEnded) {
  const AllReports run([](MockKokkos& kokkos) {
    for (int task = 0; task < 3; ++task) {
      std::thread([&] { kokkos.push("task"); }).join();
      std::thread([&] { kokkos.parallel_for("elsewhere"); }).join();
      kokkos.pop();
    }
  });
  EXPECT_EQ(calls_of(run.tree), (Calls{{"task [region]", 3}, {"elsewhere [for]", 3}}));
  EXPECT_THAT(run.warnings, IsEmpty());
}

// Label: threads
TEST(ImperfectInput, PopIsIgnoredIfSeveralOtherThreadsHaveRegionsOpen) {
  const AllReports run([](MockKokkos& kokkos) {
    kokkos.region("first", [&] {
      std::thread([&] {
        kokkos.region("second", [&] {
          std::thread([&] { kokkos.pop(); }).join();
          kokkos.parallel_for("work");
        });
      }).join();
      kokkos.parallel_for("work");
    });
  });
  EXPECT_EQ(calls_of(run.tree), (Calls{{"first [region]", 1},
                                       {"first [region]/work [for]", 1},
                                       {"second [region]", 1},
                                       {"second [region]/work [for]", 1}}));
  EXPECT_THAT(run.warnings, ElementsAre(AllOf(HasSubstr("popRegion"), HasSubstr("(1 in all)"))));
}

TEST(ImperfectInput, RegionInItselfCountsEveryCallAndTheOutermostTime) {
  const AllReports run([](MockKokkos& kokkos) {
    kokkos.region("recurse", [&] {
      sleep_ms(20);
      kokkos.region("between", [&] { kokkos.region("recurse", [] { sleep_ms(20); }); });
    });
  });
  EXPECT_EQ(run.timer.at("Region recurse").calls, 2U);
  const double outermost = run.tree.at("recurse [region]").seconds;
  EXPECT_GE(outermost, 0.04);
  EXPECT_NEAR(run.timer.at("Region recurse").seconds, outermost, outermost / 100);
  EXPECT_THAT(run.warnings, IsEmpty());
}

TEST(ImperfectInput, EndsOfNothingAreIgnored) {
  const AllReports run([](MockKokkos& kokkos) {
    const std::uint64_t id = kokkos.begin_for("once");
    kokkos.end_for(id);
    kokkos.end_for(id);
    kokkos.end_for(12345);
    kokkos.tool.end_deep_copy();
  });
  EXPECT_EQ(calls_of(run.timer), (Calls{{"ParFor once", 1}}));
  EXPECT_THAT(run.warnings, ElementsAre(HasSubstr("(3 in all)")));
}

// Label: threads
TEST(ImperfectInput, LaunchesFromSeveralThreadsAreAllCounted) {
  const AllReports run([](MockKokkos& kokkos) {
    for (int wave = 0; wave < 2; ++wave) {
      std::vector<std::thread> threads;
      for (std::uintptr_t thread = 1; thread <= 4; ++thread) {
        threads.emplace_back([&kokkos, thread] {
          for (int launch = 0; launch < 500; ++launch) {
            kokkos.allocate("buffer", thread << 12U, 64);
            kokkos.region("task", [&] { kokkos.parallel_for("work"); });
            kokkos.free("buffer", thread << 12U, 64);
          }
        });
      }
      for (std::thread& thread : threads) thread.join();
    }
  });
  EXPECT_EQ(calls_of(run.tree),
            (Calls{{"task [region]", 4000}, {"task [region]/work [for]", 4000}}));
  EXPECT_THAT(lines_with(run.folder.read(".mem_events"), "Allocate"), SizeIs(8000));
  EXPECT_THAT(run.warnings, IsEmpty());
}

// Label: threads
TEST(ImperfectInput, KernelAndCopyMayEndOnAnotherThread) {
  for (const bool owner_goes_on : {false, true}) {
    const AllReports run([&](MockKokkos& kokkos) {
      kokkos.begin_copy("a", "b", 8);
      const std::uint64_t id = kokkos.begin_for("handed over");
      std::thread([&] {
        sleep_ms(10);
        kokkos.end_for(id);
        kokkos.tool.end_deep_copy();
      }).join();
      if (owner_goes_on) kokkos.parallel_for("later");
    });
    EXPECT_GE(run.timer.at("ParFor handed over").seconds, 0.01);
    EXPECT_EQ(run.tree.at(R"("a"="b" (HOST->HOST) [copy]/handed over [for])").calls, 1U);
    EXPECT_EQ(run.tree.count("later [for]"), owner_goes_on ? 1U : 0U);
    EXPECT_THAT(run.out, HasSubstr("Execution of kernel 0 is completed"));
    EXPECT_THAT(run.warnings, IsEmpty());
  }
}

// Label: threads
TEST(ImperfectInput, KernelMayOutliveTheThreadThatBeganIt) {
  const AllReports run([](MockKokkos& kokkos) {
    std::uint64_t id = 0;
    std::thread([&] { id = kokkos.begin_for("orphan"); }).join();
    std::thread([&] { kokkos.parallel_for("other"); }).join();
    kokkos.end_for(id);
  });
  EXPECT_EQ(calls_of(run.tree), (Calls{{"orphan [for]", 1}, {"other [for]", 1}}));
  EXPECT_THAT(run.warnings, IsEmpty());
}

/// Finalizes while another thread is inside `event`, waiting in the fence for the tools.
void finalize_during(MockKokkos& kokkos, const MockKokkos::Body& before,
                     const MockKokkos::Body& event) {
  static std::promise<void> is_fencing;
  static std::promise<void> has_finalized;
  static thread_local bool must_wait = false;
  const auto fence = [](std::uint32_t /*device*/) {
    if (!must_wait) return;
    is_fencing.set_value();
    has_finalized.get_future().wait();
  };
  kokkos.tool.provide_tool_programming_interface(1, {fence, {}});
  std::thread other([&] {
    before();
    must_wait = true;
    event();
  });
  is_fencing.get_future().wait();
  kokkos.finalize();
  has_finalized.set_value();
  other.join();
}

// Label: threads
TEST(ImperfectInput, FinalizeDuringAnotherThreadsCallbackLeavesOneEndForEachBegin) {
  const auto events_of = [](const Application& application) {
    const MockRun run(tool("kernel_timer") + ';' + test_tool("foreign_probe_a"), application,
                      {{"KOKKOS_TOOLS_GLOBALFENCES", "1"}});
    EXPECT_EQ(run.status, 0);
    return std::pair(lines_with(run.out, ": push ").size(), lines_with(run.out, ": pop ").size());
  };
  EXPECT_THAT(events_of([](MockKokkos& kokkos) {
                finalize_during(
                    kokkos, [&] { kokkos.push("late"); }, [&] { kokkos.pop(); });
              }),
              testing::Pair(1U, 1U));
  EXPECT_THAT(events_of([](MockKokkos& kokkos) {
                finalize_during(
                    kokkos, [] {}, [&] { kokkos.push("late"); });
              }),
              testing::Pair(0U, 0U));
}

TEST(ImperfectInput, FreesAreMatchedByAddressAndUnknownOnesChangeNothing) {
  const AllReports run([](MockKokkos& kokkos) {
    kokkos.allocate("x", 0x1000, 4096);
    kokkos.free("stranger", 0x2000, 1024);
    kokkos.free("stranger", 0x1000, 1024, "Cuda");
    kokkos.free("Kokkos::OpenMP::scratch_mem", 0x3000, 1024);
    kokkos.allocate("y", 0x4000, 1024);
    kokkos.free("another label", 0x1000, 4096);
    kokkos.allocate("z", 0x5000, 2048);
  });
  EXPECT_THAT(memory_block(run.out, "HOST"),
              ElementsAre("MAX MEMORY ALLOCATED: 5.0 kB", testing::_, "  80.0% x", "  20.0% y"));
  EXPECT_THAT(run.warnings, ElementsAre(testing::EndsWith("(2 in all): \"stranger\"")));
}

TEST(ImperfectInput, AddressAllocatedTwiceCountsOnce) {
  const AllReports run([](MockKokkos& kokkos) {
    kokkos.allocate("lost", 0x1000, 1024);
    kokkos.allocate("kept", 0x1000, 2048);
    kokkos.allocate("null", 0, 4096);
  });
  EXPECT_THAT(memory_block(run.out, "HOST"),
              ElementsAre("MAX MEMORY ALLOCATED: 2.0 kB", testing::_, "  100.0% kept"));
  EXPECT_THAT(run.warnings, ElementsAre(HasSubstr("\"lost\"")));
}

TEST(ImperfectInput, FortyUnknownSpacesAndHugeSizes) {
  const AllReports run([](MockKokkos& kokkos) {
    for (int space = 0; space < 40; ++space) {
      kokkos.allocate("huge", 0x1000, 5ULL << 30U, "Space/" + std::to_string(space));
    }
    kokkos.free("huge", 0x1000, 5ULL << 30U, "Space/39");
  });
  EXPECT_THAT(lines_with(run.out, " SPACE:"), SizeIs(45));
  EXPECT_EQ(memory_block(run.out, "Space/39").at(0), "MAX MEMORY ALLOCATED: 5242880.0 kB");
  EXPECT_THAT(run.folder.files(".memspace_usage"), SizeIs(40));
  EXPECT_THAT(run.folder.read("Space_39.memspace_usage"), HasSubstr(" 0.0 5120.0 "));
  EXPECT_THAT(run.folder.read(".mem_events"), HasSubstr(" -5368709120 "));
  EXPECT_THAT(run.warnings, IsEmpty());
}

TEST(ImperfectInput, EmptyAndNullLabelsAreUnnamed) {
  const AllReports run([](MockKokkos& kokkos) {
    kokkos.tool.push_profile_region(nullptr);
    kokkos.parallel_for("");
    std::uint64_t id = 0;
    kokkos.tool.begin_parallel_for(nullptr, serial_device, &id);
    kokkos.end_for(id);
    kokkos.tool.allocate_data(space_handle("Host"), nullptr, pointer_to(0x1000), 8);
    kokkos.tool.profile_event(nullptr);
    kokkos.tool.declare_metadata(nullptr, nullptr);
    kokkos.pop();
  });
  EXPECT_EQ(calls_of(run.timer), (Calls{{"Region (unnamed)", 1}, {"ParFor (unnamed)", 2}}));
  EXPECT_EQ(run.tree.at("(unnamed) [region]/(unnamed) [for]").calls, 2U);
  EXPECT_EQ(memory_block(run.out, "HOST").back(), "  100.0% (unnamed)/(unnamed)");
  EXPECT_THAT(run.warnings, IsEmpty());
}

TEST(ImperfectInput, OddBytesInALabelStayText) {
  const std::string label = "\"q\" \\ \n\x1b[31m \xff \xc3\xa9";
  const std::string shown = "\"q\" \\ \\n\\x1b[31m \\xff \xc3\xa9";
  const AllReports run([&](MockKokkos& kokkos) {
    kokkos.push(label);
    kokkos.allocate(label, 0x1000, 8);
  });
  EXPECT_EQ(calls_of(run.timer), (Calls{{"Region " + shown, 1}}));
  EXPECT_EQ(calls_of(run.tree), (Calls{{shown + " [region]", 1}}));
  EXPECT_THAT(lines_with(run.folder.read(".mem_events"), shown), SizeIs(2));
  EXPECT_THAT(run.warnings, ElementsAre(HasSubstr(shown)));
  EXPECT_THAT(lines_with(run.out, "\x1b"), IsEmpty());
}

TEST(ImperfectInput, RunWithNoEventsGivesEmptyReports) {
  const AllReports run([](MockKokkos&) {});
  EXPECT_THAT(run.timer, IsEmpty());
  EXPECT_THAT(run.tree, IsEmpty());
  EXPECT_THAT(run.out, HasSubstr(" 0.00 %\n"));
  EXPECT_THAT(run.folder.read(".dat"), SizeIs(8));
  EXPECT_THAT(lines_of(run.folder.read(".mem_events")), SizeIs(2));
  EXPECT_THAT(run.warnings, IsEmpty());
}

}  // namespace
}  // namespace kp::test
