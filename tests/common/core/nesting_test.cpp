// What is recorded inside a kernel or copy, which may have thrown or may merely overlap.
#include "common/core/all_reports.hpp"
#include "support/kokkos_profile.hpp"

namespace kp::test {
namespace {

void launch_and_throw(MockKokkos& kokkos, const std::string& label) {
  try {
    kokkos.parallel_for(label, [] { throw std::runtime_error("from a kernel"); });
  } catch (const std::runtime_error&) {
    return;  // The application carries on.
  }
}

TEST(ImperfectInput, KernelInsideAKernelNests) {
  const AllReports run([](MockKokkos& kokkos) {
    for (int launch = 0; launch < 3; ++launch) {
      kokkos.parallel_for("outer", [&] {
        kokkos.region("part", [&] { kokkos.parallel_reduce("inner", [] { sleep_ms(2); }); });
      });
    }
    kokkos.parallel_reduce("inner");
  });
  EXPECT_EQ(calls_of(run.tree), (Calls{{"outer [for]", 3},
                                       {"outer [for]/part [region]", 3},
                                       {"outer [for]/part [region]/inner [reduce]", 3},
                                       {"inner [reduce]", 1}}));
  EXPECT_EQ(run.timer.at("ParRed inner").calls, 4U);
  EXPECT_GE(run.timer.at("ParFor outer").seconds, 0.006);
  EXPECT_THAT(run.warnings, IsEmpty());
}

TEST(ImperfectInput, NothingNestsUnderAKernelThatThrew) {
  const AllReports run([](MockKokkos& kokkos) {
    launch_and_throw(kokkos, "throws");
    kokkos.region("later", [&] {
      kokkos.allocate("x", 0x1000, 1024);
      kokkos.parallel_for("work", [] { sleep_ms(30); });
    });
  });
  EXPECT_EQ(calls_of(run.tree),
            (Calls{{"throws [for]", 1}, {"later [region]", 1}, {"later [region]/work [for]", 1}}));
  EXPECT_THAT(memory_block(run.out, "HOST").back(), "  100.0% later/x");
  // Timed to the end of the run, it would overlap the later work.
  const double run_seconds = std::stod(words_of(lines_with(run.out, "TOTAL TIME").at(0)).at(2));
  EXPECT_LE(run.timer.at("ParFor throws").seconds + run.timer.at("ParFor work").seconds,
            run_seconds + 1e-5);
  EXPECT_THAT(run.warnings, ElementsAre(AllOf(HasSubstr("never ended"), HasSubstr("\"throws\""))));
  EXPECT_THAT(lines_with(run.out, "is completed"), SizeIs(1));
}

TEST(ImperfectInput, KernelThatSometimesThrowsKeepsOnlyItsRealChildren) {
  const AllReports run([](MockKokkos& kokkos) {
    const auto complete = [&] {
      kokkos.parallel_for("flaky", [&] { kokkos.parallel_for("child"); });
    };
    kokkos.region("step", complete);
    kokkos.region("step", [&] {
      launch_and_throw(kokkos, "flaky");
      kokkos.parallel_for("after");
      complete();
    });
    kokkos.region("step", complete);
  });
  EXPECT_EQ(calls_of(run.tree), (Calls{{"step [region]", 3},
                                       {"step [region]/flaky [for]", 4},
                                       {"step [region]/flaky [for]/child [for]", 3},
                                       {"step [region]/after [for]", 1}}));
}

TEST(ImperfectInput, KernelThatThrowsInEveryStepIsCountedEachTime) {
  const AllReports run([](MockKokkos& kokkos) {
    for (int step = 0; step < 5000; ++step) {
      kokkos.begin_for("throws");
      kokkos.parallel_for("work");
    }
  });
  EXPECT_EQ(calls_of(run.tree), (Calls{{"throws [for]", 5000}, {"work [for]", 5000}}));
  EXPECT_THAT(run.warnings, ElementsAre(HasSubstr("(5000 in all)")));
}

TEST(ImperfectInput, ThrownKernelsStayInTheRegionInWhichTheyBegan) {
  const AllReports run([](MockKokkos& kokkos) {
    kokkos.begin_for("early");
    kokkos.region("later", [&] {
      for (int launch = 0; launch < 20; ++launch) kokkos.begin_for("late");
    });
  });
  EXPECT_EQ(calls_of(run.tree),
            (Calls{{"early [for]", 1}, {"later [region]", 1}, {"later [region]/late [for]", 20}}));
}

TEST(ImperfectInput, NothingNestsUnderACopyThatThrew) {
  const AllReports run([](MockKokkos& kokkos) {
    kokkos.begin_copy("short", "long", 8);
    kokkos.copy("a", "b", 8, [&] { kokkos.parallel_for("fill"); });
  });
  EXPECT_EQ(calls_of(run.tree), (Calls{{R"("short"="long" (HOST->HOST) [copy])", 1},
                                       {R"("a"="b" (HOST->HOST) [copy])", 1},
                                       {R"("a"="b" (HOST->HOST) [copy]/fill [for])", 1}}));
  EXPECT_THAT(run.warnings, ElementsAre(HasSubstr("copy to short")));
}

TEST(ImperfectInput, KernelsThatEndInTheOrderTheyBeganAreSiblings) {
  const AllReports run([](MockKokkos& kokkos) {
    kokkos.region("both", [&] {
      const std::uint64_t first = kokkos.begin_for("first");
      sleep_ms(10);
      const std::uint64_t second = kokkos.begin_for("second");
      kokkos.end_for(first);
      sleep_ms(20);
      kokkos.end_for(second);
    });
  });
  EXPECT_EQ(calls_of(run.tree), (Calls{{"both [region]", 1},
                                       {"both [region]/first [for]", 1},
                                       {"both [region]/second [for]", 1}}));
  EXPECT_GE(run.timer.at("ParFor first").seconds, 0.01);
  EXPECT_GE(run.timer.at("ParFor second").seconds, 0.02);
  EXPECT_THAT(run.warnings, IsEmpty());
}

TEST(ImperfectInput, ManyOverlappingKernelsAllEnd) {
  const AllReports run([](MockKokkos& kokkos) {
    std::vector<std::uint64_t> ids(100);
    for (std::uint64_t& id : ids) id = kokkos.begin_for("queued");
    for (const std::uint64_t id : ids) kokkos.end_for(id);
  });
  EXPECT_EQ(calls_of(run.tree), (Calls{{"queued [for]", 100}}));
  EXPECT_THAT(run.warnings, IsEmpty());
}

TEST(ImperfectInput, RegionPushedInAKernelMayOutliveIt) {
  const AllReports run([](MockKokkos& kokkos) {
    kokkos.parallel_for("starter", [&] {
      kokkos.push("phase");
      kokkos.parallel_for("work");
    });
    kokkos.parallel_for("work");
    kokkos.pop();
  });
  EXPECT_EQ(calls_of(run.tree),
            (Calls{{"starter [for]", 1}, {"phase [region]", 1}, {"phase [region]/work [for]", 2}}));
}

TEST(ImperfectInput, CopyThatThrewKeepsTheKernelThatKokkosRanForIt) {
  for (const bool kernel_ends : {true, false}) {
    const AllReports run([&](MockKokkos& kokkos) {
      kokkos.begin_copy("a", "b", 8);
      const std::uint64_t id = kokkos.begin_for("Kokkos::ViewCopy-2D");
      sleep_ms(5);
      if (kernel_ends) kokkos.end_for(id);
      kokkos.parallel_for("later", [] { sleep_ms(30); });
    });
    const std::string copy = R"("a"="b" (HOST->HOST) [copy])";
    const std::string kernel = copy + "/Kokkos::ViewCopy-2D [for]";
    EXPECT_EQ(calls_of(run.tree), (Calls{{copy, 1}, {kernel, 1}, {"later [for]", 1}}));
    EXPECT_GE(run.tree.at(copy).seconds, run.tree.at(kernel).seconds);
    const double run_seconds = std::stod(words_of(lines_with(run.out, "TOTAL TIME").at(0)).at(2));
    EXPECT_LE(run.tree.at(copy).seconds, run_seconds - 0.025) << "It was timed to the end";
  }
}

TEST(ImperfectInput, KernelOfKokkosAfterAThrowKeepsItsRow) {
  const AllReports run([](MockKokkos& kokkos) {
    launch_and_throw(kokkos, "throws");
    kokkos.parallel_for("Kokkos::Impl::sort");
  });
  EXPECT_EQ(calls_of(run.timer), (Calls{{"ParFor throws", 1}, {"ParFor Kokkos::Impl::sort", 1}}));
}

TEST(Nesting, CopyThatLosesItsMarkOfWasteKeepsItsFirstFence) {
  const MockRun run(tool("profile"), [](MockKokkos& kokkos) {
    kokkos.allocate("a", 0x1000, 1024);
    kokkos.parallel_for("Kokkos::View::initialization [a] via memset");
    kokkos.tool.begin_deep_copy(space_handle("Host"), "a", pointer_to(0x1080), space_handle("Host"),
                                "Scalar", pointer_to(0x9000), 1024);
    kokkos.fence("Kokkos::deep_copy: scalar copy, pre copy fence");
    kokkos.parallel_for("Kokkos::ViewFill-1D");
    kokkos.tool.end_deep_copy();
  });
  const CallTree tree = profile_of_kokkos(run.folder.read(".kp.json")).tree;
  ASSERT_THAT(tree, SizeIs(5));
  for (std::size_t index = 1; index < tree.size(); ++index) {
    EXPECT_EQ(tree[index].timing.calls, 1U);
    EXPECT_EQ(tree[index].waste, Waste::none);
    EXPECT_TRUE(tree[index].kind != Kind::fence || tree[tree[index].parent].kind == Kind::copy);
  }
}

}  // namespace
}  // namespace kp::test
