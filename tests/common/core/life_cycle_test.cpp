#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <thread>

#include "support/mock_kokkos.hpp"
#include "support/reports.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using testing::StartsWith;

MockKokkos* global_kokkos = nullptr;

std::string three_tools() { return tools({"memory_events", "space_time_stack", "kernel_timer"}); }

void one_kernel_and_a_view(MockKokkos& kokkos) {
  kokkos.allocate("x", 0x1000, 2048);
  kokkos.parallel_for("work");
}

void expect_one_full_report(const Outcome& run, const Sandbox& folder) {
  EXPECT_EQ(calls_of(timer_rows(run.out)), (Calls{{"ParFor work", 1}}));
  EXPECT_THAT(lines_with(run.out, "END KOKKOS PROFILING REPORT"), SizeIs(1));
  EXPECT_EQ(memory_block(run.out, "HOST").at(0), "MAX MEMORY ALLOCATED: 2.0 kB");
  EXPECT_THAT(lines_with(folder.read(".mem_events"), "Allocate"), SizeIs(1));
  EXPECT_THAT(folder.files(), SizeIs(3));
  EXPECT_EQ(run.err, "");
}

TEST(LifeCycle, ExitWithoutFinalizeReportsAndKeepsTheStatus) {
  const MockRun run(three_tools(), [](MockKokkos& kokkos) {
    one_kernel_and_a_view(kokkos);
    std::exit(7);
  });
  EXPECT_EQ(run.status, 7);
  expect_one_full_report(run, run.folder);
}

TEST(LifeCycle, EventsFromAtexitCountEvenIfItWasRegisteredBeforeLoading) {
  const Sandbox folder;
  const Outcome run = folder.fork({{"KOKKOS_TOOLS_LIBS", three_tools()}}, [] {
    std::atexit([] {
      one_kernel_and_a_view(*global_kokkos);
      global_kokkos->finalize();
    });
    global_kokkos = new MockKokkos();
    global_kokkos->initialize();
  });
  EXPECT_EQ(run.status, 0);
  expect_one_full_report(run, folder);
}

TEST(LifeCycle, FinalizeFromASignalHandler) {
  const MockRun run(three_tools(), [](MockKokkos& kokkos) {
    one_kernel_and_a_view(kokkos);
    global_kokkos = &kokkos;
    // NOLINTNEXTLINE(bugprone-signal-handler): applications do this
    std::signal(SIGUSR1, [](int) {
      global_kokkos->finalize();
      _exit(3);
    });
    std::raise(SIGUSR1);
  });
  EXPECT_EQ(run.status, 3);
  expect_one_full_report(run, run.folder);
}

TEST(LifeCycle, NothingCountsAfterFinalize) {
  const MockRun run(three_tools(), [](MockKokkos& kokkos) {
    one_kernel_and_a_view(kokkos);
    kokkos.finalize();
    one_kernel_and_a_view(kokkos);
  });
  expect_one_full_report(run, run.folder);
}

TEST(LifeCycle, ForkedChildReportsNothing) {
  const MockRun run(three_tools(), [](MockKokkos& kokkos) {
    one_kernel_and_a_view(kokkos);
    if (fork() == 0) {
      one_kernel_and_a_view(kokkos);
      std::exit(0);
    }
    wait(nullptr);
  });
  expect_one_full_report(run, run.folder);
}

TEST(LifeCycle, AllocationBeforeInitReachesEveryTool) {
  const Sandbox folder;
  const Outcome run = folder.fork({{"KOKKOS_TOOLS_LIBS", three_tools()}}, [] {
    MockKokkos kokkos;
    kokkos.allocate("x", 0x1000, 2048);
    kokkos.initialize();
    kokkos.parallel_for("work");
    kokkos.finalize();
  });
  expect_one_full_report(run, folder);
  EXPECT_THAT(lines_with(run.out, "(sequence is 2, version: 20240906)"), SizeIs(1));
}

TEST(LifeCycle, ToolThatIsOnlyLoadedDoesNothing) {
  const Sandbox folder;
  const Outcome run =
      folder.fork({{"KOKKOS_TOOLS_LIBS", three_tools()}}, [] { const MockKokkos loaded; });
  EXPECT_EQ(run.out + run.err, "");
  EXPECT_THAT(folder.files(), IsEmpty());
}

// Label: threads
TEST(LifeCycle, FinalizeWhileAnotherThreadLaunchesSeesOneInstant) {
  const MockRun run(tool("kernel_timer"), [](MockKokkos& kokkos) {
    std::atomic<int> steps{0};
    std::atomic<bool> stop{false};
    std::thread worker([&] {
      for (; !stop; ++steps) {
        for (int label = 0; label < 2000; ++label)
          kokkos.parallel_for(std::to_string(10000 + label));
      }
    });
    while (steps < 2) std::this_thread::yield();
    kokkos.finalize();
    stop = true;
    worker.join();
  });
  // At any instant, the labels before the running one are exactly one call ahead of the rest.
  std::vector<std::uint64_t> calls;
  for (const auto& [label, row] : timer_rows(run.out)) calls.push_back(row.calls);
  ASSERT_THAT(calls, SizeIs(2000));
  EXPECT_TRUE(std::is_sorted(calls.rbegin(), calls.rend()));
  EXPECT_LE(calls.front() - calls.back(), 1U);
}

TEST(Output, FolderIsCreatedAndQuietDropsTheBanners) {
  const MockRun run(three_tools(), one_kernel_and_a_view,
                    {{"KOKKOS_TOOLS_OUTPUT_DIR", "new/my runs"}, {"KOKKOS_TOOLS_QUIET", "Yes"}});
  expect_one_full_report(run, run.folder);
  EXPECT_THAT(run.folder.files(), Each(StartsWith("new/my runs/")));
  EXPECT_THAT(lines_with(run.out, "KokkosP:"),
              ElementsAre("KokkosP: Kernel timing written to " +
                          run.folder.path(run.folder.files(".dat").at(0)) + ' '));
}

TEST(Output, FileThatCannotBeWrittenIsNamedWithTheCause) {
  const MockRun run(three_tools(), one_kernel_and_a_view,
                    {{"KOKKOS_TOOLS_OUTPUT_DIR", "/dev/null/runs"},
                     {"KOKKOS_TOOLS_TIMER_BINARY", "1"},
                     {"KOKKOS_PROFILE_EXPORT_JSON", "1"}});
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(lines_of(run.err), ElementsAre(HasSubstr(".mem_events"), HasSubstr(".memspace_usage"),
                                             HasSubstr("noname.json"), HasSubstr(".dat")));
  EXPECT_THAT(lines_of(run.err), Each(AllOf(StartsWith("kp: cannot write /dev/null/runs/"),
                                            testing::EndsWith(": Not a directory"))));
  // The results are printed instead.
  EXPECT_EQ(calls_of(timer_rows(run.out)), (Calls{{"ParFor work", 1}}));
  EXPECT_THAT(run.out, HasSubstr("END KOKKOS PROFILING REPORT"));
  EXPECT_THAT(lines_with(run.out, "written to"), IsEmpty());
}

TEST(Output, FileSizeLimitLeavesNoPartialReportAndKillsNothing) {
  const MockRun run(tool("kernel_timer_json"), [](MockKokkos& kokkos) {
    for (int label = 0; label < 100; ++label) kokkos.parallel_for(std::to_string(label));
    const rlimit limit{4096, 4096};
    setrlimit(RLIMIT_FSIZE, &limit);
  });
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(lines_of(run.err), ElementsAre(HasSubstr(".json: File too large")));
  EXPECT_THAT(run.folder.files(), IsEmpty());
}

TEST(Output, ClosedPipeKillsNothingAndCostsNoFile) {
  const MockRun run(tool("kernel_timer"), [](MockKokkos& kokkos) {
    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0) std::abort();
    close(ends[0]);
    dup2(ends[1], STDOUT_FILENO);
    kokkos.parallel_for("work");
  });
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(lines_of(run.err), ElementsAre(HasSubstr("stdout: Broken pipe")));
  EXPECT_THAT(run.folder.read(".dat"), HasSubstr("work"));
}

TEST(Output, RanksThatShareAPipeKeepEachNameWithItsNumbers) {
  constexpr int ranks = 4;
  constexpr int labels = 3000;
  const Sandbox folder;
  const Outcome run = folder.fork({{"KOKKOS_TOOLS_LIBS", tool("kernel_timer")}}, [] {
    FILE* shared_pipe = popen("cat", "w");
    for (int rank = 1; rank <= ranks; ++rank) {
      if (fork() != 0) continue;
      dup2(fileno(shared_pipe), STDOUT_FILENO);
      MockKokkos kokkos;
      kokkos.initialize();
      for (int launch = 0; launch < labels * rank; ++launch) {
        kokkos.parallel_for(std::to_string(rank) + " label " + std::to_string(launch % labels));
      }
      std::exit(0);
    }
    pclose(shared_pipe);
  });
  const Rows rows = timer_rows(run.out);
  EXPECT_THAT(rows, SizeIs(ranks * labels));
  for (const auto& [key, row] : rows) ASSERT_EQ(std::to_string(row.calls), words_of(key).at(1));
}

}  // namespace
}  // namespace kp::test
