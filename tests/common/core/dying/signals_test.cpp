// Signals that the application does not handle.
#include <sys/stat.h>
#include <sys/wait.h>

#include <atomic>
#include <fstream>
#include <thread>
#include <utility>

#include "base/system/blocked_signals.hpp"
#include "common/core/dying/doomed_run.hpp"

namespace kp::test {
namespace {

Application dying_by(const MockKokkos::Body& end) {
  return [end](MockKokkos& kokkos) {
    use_default_signals();
    work_until(kokkos, end);
  };
}

void send_and_wait(int signal) {
  kill(getpid(), signal);
  sleep_ms(60'000);
}

TEST(Signals, EachEndsTheProcessAndLeavesTheRunSoFar) {
  const Lines names{"TERM", "INT", "XCPU", "ABRT", "SEGV", "BUS", "FPE", "ILL"};
  for (std::size_t index = 0; index < names.size(); ++index) {
    SCOPED_TRACE(names[index]);
    const MockRun run(saving_tools(), dying_by([&] { send_and_wait(fatal_signals.at(index)); }));
    EXPECT_EQ(run.status, 128 + fatal_signals.at(index));
    EXPECT_EQ(replaced(run.err, "qemu: uncaught target signal .*\n", ""), "");
    expect_saved(run, "SIG" + names[index]);
  }
}

TEST(Signals, FaultThatIsSentIsNoCrashOfKpsThreadIfItLandsThere) {
  const auto send_to_other_thread = [] {
    sigset_t pending = signal_set({SIGBUS});
    const BlockedSignals blocked(pending);
    kill(getpid(), SIGBUS);
    while (sigismember(&pending, SIGBUS) == 1) sigpending(&pending);
  };
  const MockRun run(saving_tools(), dying_by([&] {
                      send_to_other_thread();
                      sleep_ms(60'000);
                    }));
  EXPECT_EQ(run.status, 128 + SIGBUS);
  expect_saved(run, "SIGBUS");
}

TEST(Signals, Abort) {
  const MockRun run(saving_tools(), dying_by(std::abort));
  EXPECT_EQ(run.status, 128 + SIGABRT);
  expect_saved(run, "SIGABRT");
}

TEST(Signals, UncaughtExceptionIsStillPrinted) {
  const MockRun run(saving_tools(), dying_by([]() noexcept {
                      std::rethrow_exception(std::make_exception_ptr(std::range_error("no luck")));
                    }));
  EXPECT_EQ(run.status, 128 + SIGABRT);
  EXPECT_THAT(run.err, HasSubstr("no luck"));
  expect_saved(run, "SIGABRT");
}

TEST(Signals, SegfaultEndsAsWithoutUsEvenUnderASanitizer) {
  const auto application = [](MockKokkos& kokkos) {
    dump_no_core();
    work_until(kokkos, segfault);
  };
  const MockRun run(saving_tools(), application);
  const MockRun plain(saving_tools(), application, {{"KOKKOS_TOOLS_CATCH_SIGNALS", "0"}});
  EXPECT_NE(run.status, 0);
  EXPECT_EQ(run.status, plain.status);
  EXPECT_EQ(lines_with(run.err, "==ERROR").size(), lines_with(plain.err, "==ERROR").size());
  expect_saved(run, "SIGSEGV");
}

int recurse(const volatile char* outer) {
  std::array<volatile char, 4096> frame{*outer};
  return frame[0] == 0 ? recurse(frame.data()) + frame[1] : 0;
}

TEST(Signals, StackOverflow) {
  const MockRun run(saving_tools(), dying_by([] {
                      const rlimit small{1U << 20U, 1U << 20U};
                      setrlimit(RLIMIT_STACK, &small);
                      recurse("");
                    }));
  EXPECT_EQ(run.status, 128 + SIGSEGV);
  expect_saved(run, "SIGSEGV");
}

// Label: threads
TEST(Signals, ManyThreadsThatCrashAtOnce) {
  const MockRun run(saving_tools(), dying_by([] {
                      for (int thread = 0; thread < 8; ++thread) std::thread(segfault).detach();
                      sleep_ms(60'000);
                    }));
  EXPECT_EQ(run.status, 128 + SIGSEGV);
  expect_saved(run, "SIGSEGV");
}

// Label: threads
TEST(Signals, ManyThreadsThatCrashAtOnceIntoAHandlerThatEndsTheProcess) {
  const MockRun run(tool("profile"), [](MockKokkos& kokkos) {
    handle(SIGSEGV, [](int /*signal*/) { _exit(5); });
    for (int label = 0; label < 5000; ++label) kokkos.parallel_for(std::to_string(label));
    for (int thread = 0; thread < 8; ++thread) std::thread(segfault).detach();
    sleep_ms(60'000);
  });
  EXPECT_EQ(run.status, 5);
  EXPECT_EQ(profile_in(run.folder).interruption.cause, "SIGSEGV");
}

TEST(Signals, ARunningSectionCountsUpToThem) {
  const MockRun run(tool("profile"), [](MockKokkos& kokkos) {
    use_default_signals();
    kokkos.start_section("phase");
    kokkos.parallel_for("work", [] { sleep_ms(20); });
    std::raise(SIGTERM);
  });
  EXPECT_GT(profile_in(run.folder).sections.at("phase").seconds, 0.019);
}

// Label: threads
TEST(Signals, MainCannotOvertakeAThreadThatHasCrashed) {
  const MockRun run(tool("profile"), [](MockKokkos& kokkos) {
    use_default_signals();
    for (int label = 0; label < 5000; ++label) kokkos.parallel_for(std::to_string(label));
    std::thread(std::abort).detach();
    while (own_file(".tmp").empty() && own_file(".kp.json").empty()) std::this_thread::yield();
  });
  EXPECT_EQ(run.status, 128 + SIGABRT);
  EXPECT_FALSE(profile_in(run.folder).complete);
}

TEST(Signals, OneThatLandsInsideACallbackStillLeavesAll) {
  // Where the signal lands is chance, but nearly all of the time goes into our locks.
  for (int milliseconds = 1; milliseconds <= 10; ++milliseconds) {
    const MockRun run(saving_tools(), [&](MockKokkos& kokkos) {
      use_default_signals();
      kokkos.region("solve", [&] { kokkos.allocate("x", 0x1000, 8); });
      std::thread([&, main = pthread_self()] {
        sleep_ms(milliseconds);
        pthread_kill(main, SIGINT);
      }).detach();
      for (;;) {
        kokkos.parallel_for("work");
        kokkos.allocate("y", 0x2000, 8);
        kokkos.free("y", 0x2000, 8);
      }
    });
    EXPECT_EQ(run.status, 128 + SIGINT);
    const std::size_t traced = lines_with(run.folder.read("-0.json"), R"("name": "work")").size();
    const std::uint64_t calls = calls_in(flatten(profile_in(run.folder)))["work"];
    EXPECT_LE(std::max<std::uint64_t>(calls, traced) - std::min<std::uint64_t>(calls, traced), 1U);
  }
}

TEST(Signals, OneThatLandsInsideMallocStillLeavesAll) {
  const MockRun run(saving_tools(), dying_by([] { raise_inside_malloc(SIGSEGV); }));
  EXPECT_EQ(run.status, 128 + SIGSEGV);
  expect_saved(run, "SIGSEGV");
}

TEST(Signals, IfNothingCanBeAllocatedTheLastSnapshotStands) {
  if (has_sanitizer()) GTEST_SKIP() << "It needs glibc's heap";
  const Sandbox folder;
  Environment environment = early_snapshots();
  environment["KOKKOS_TOOLS_LIBS"] = tool("profile");
  const Outcome run = folder.fork(environment, [] {
    mallopt(M_ARENA_MAX, 1);  // All threads share one heap.
    MockKokkos kokkos;
    kokkos.initialize();
    dying_by([] {
      wait_for_snapshot();
      raise_inside_malloc(SIGABRT);
    })(kokkos);
  });
  EXPECT_EQ(run.status, 128 + SIGABRT);
  expect_profile_of_the_work(folder, "snapshot");
}

TEST(Signals, OneDuringTheFinalReportsKeepsThoseWrittenAndSavesTheRest) {
  const MockRun run(
      tools({"profile", "space_time_stack", "kernel_timer"}),
      [](MockKokkos& kokkos) {
        use_default_signals();
        for (int label = 0; label < 5000; ++label) kokkos.parallel_for(std::to_string(label));
        std::array<int, 2> ends{};
        if (pipe(ends.data()) != 0) _exit(96);
        dup2(ends[1], STDOUT_FILENO);
        std::thread([reader = ends[0], main = pthread_self()] {
          bool was_sent = false;
          for (char byte = 0; read(reader, &byte, 1) == 1;) {
            // The stack's report has begun, and is far more than the pipe holds.
            if (byte == '|' && !std::exchange(was_sent, true)) pthread_kill(main, SIGINT);
          }
        }).detach();
      },
      {}, MockOptions::no_threshold());
  EXPECT_EQ(run.status, 128 + SIGINT);
  EXPECT_TRUE(profile_in(run.folder).complete);
  EXPECT_THAT(from_dat(run.folder.read(".dat")).rows, SizeIs(5000));
}

TEST(Signals, TheJsonTimerSavesItsFileToo) {
  const MockRun run(tool("kernel_timer_json"), dying_by(std::abort));
  EXPECT_THAT(run.folder.read(".json"), HasSubstr(R"("last")"));
}

TEST(Signals, TraceAloneCatchesThemIfAFenceCameBeforeItsFirstKernel) {
  const MockRun run(tool("chrome_tracing"), [](MockKokkos& kokkos) {
    use_default_signals();
    kokkos.fence("first");
    for (int launch = 0; launch < 100; ++launch) kokkos.parallel_for("work");
    std::raise(SIGTERM);
  });
  EXPECT_THAT(lines_with(run.folder.read("-0.json"), R"("name": "work")"), SizeIs(100));
}

/// As Open MPI's `mpirun` ends a job: SIGTERM to all, and SIGKILL to the rest when one has died.
/// The slow rank holds the signal back until the quick one has saved its profile.
void expect_both_profiles_after_ending_a_job(bool quick_rank_has_finalized) {
  const Sandbox folder;
  folder.fork({{"KOKKOS_TOOLS_LIBS", tool("profile")}, {"PMI_SIZE", "2"}}, [&] {
    std::array<pid_t, 2> ranks{};
    for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
      ranks.at(rank) = fork();
      if (ranks.at(rank) != 0) continue;
      setenv("PMI_RANK", std::to_string(rank).c_str(), 1);
      MockKokkos kokkos;
      kokkos.initialize();
      dying_by([&] {
        const BlockedSignals held_back(signal_set({rank == 0 ? SIGTERM : SIGUSR1}));
        if (rank == 1 && quick_rank_has_finalized) kokkos.finalize();
        std::ofstream("ready-" + std::to_string(rank)).close();
        if (rank == 1) sleep_ms(60'000);
        wait_until([] { return !own_file("sent").empty() && !own_file(".kp.json").empty(); });
        sleep_ms(50);
      })(kokkos);
    }
    wait_until([] { return !own_file("ready-0").empty() && !own_file("ready-1").empty(); });
    for (const pid_t rank : ranks) kill(rank, SIGTERM);
    std::ofstream("sent").close();
    const pid_t first = wait(nullptr);
    kill(first == ranks[0] ? ranks[1] : ranks[0], SIGKILL);
    wait(nullptr);
  });
  EXPECT_THAT(folder.files(".kp.json"), SizeIs(2));
}

TEST(Signals, RankThatHasSavedOrFinalizedLetsTheOthersSave) {
  expect_both_profiles_after_ending_a_job(false);
  expect_both_profiles_after_ending_a_job(true);
}

TEST(Signals, ChildOfAForkDiesAtOnceAndSavesNothing) {
  const MockRun run(saving_tools(), dying_by([] {
                      const pid_t child = fork();
                      if (child == 0) std::abort();
                      int status = 0;
                      waitpid(child, &status, 0);
                      if (WTERMSIG(status) != SIGABRT || !own_file(".kp.json").empty()) _exit(1);
                    }));
  EXPECT_EQ(run.status, 0);
  expect_complete(run, 3);
}

void exit_if_any_is_handled() {
  for (const int signal : fatal_signals) {
    if (std::signal(signal, SIG_DFL) != SIG_DFL) _exit(1);
  }
}

TEST(Signals, NoneIsCaughtIfTheSettingIsOffOrNoToolHasAnythingToSave) {
  const Application application = dying_by(exit_if_any_is_handled);
  EXPECT_EQ(MockRun(saving_tools(), application).status, 1);
  EXPECT_EQ(MockRun(saving_tools(), application, {{"KOKKOS_TOOLS_CATCH_SIGNALS", "off"}}).status,
            0);
  EXPECT_EQ(MockRun(saving_tools(), application, {{"KOKKOS_TOOLS_PASSIVE", "on"}}).status, 0);
  EXPECT_EQ(MockRun(tool("space_time_stack"), application).status, 0);
}

TEST(Signals, ReportNamesTheCauseThePlaceAndTheLiveViews) {
  const MockRun run(tool("profile"), dying_by(std::abort));
  const std::string text =
      replaced(run.folder.run({program("kp"), "report", "."}).out, "\\s+", " ");
  EXPECT_THAT(replaced(text, "[0-9.]+ [mun]?s\\b", "T"),
              HasSubstr(R"(It got SIGABRT after T, T into the kernel "last", in the region )"
                        R"("solve" > "step". Live Views held 2.00 KiB: "x" 2.00 KiB.)"));
  EXPECT_THAT(text, Not(HasSubstr("never freed")));
  const std::string json = run.folder.run({program("kp"), "report", "--json", "."}).out;
  EXPECT_THAT(replaced(json, "\\s+|\"seconds\": [^,}]+,?", ""),
              HasSubstr(R"("interrupted":[{"rank":0,"cause":"SIGABRT","open":[)"
                        R"({"thread":0,"kind":"region","name":"solve",},)"
                        R"({"thread":0,"kind":"region","name":"step",},)"
                        R"({"thread":0,"kind":"for","name":"last",}],"live_bytes":2048,)"
                        R"("live_views":[{"name":"x","space":"Host","bytes":2048,)"));
}

TEST(Signals, ReportOfAJobTellsOfTheRankThatCrashed) {
  const Sandbox job;
  for (const int rank : {0, 1, 2}) {
    const MockRun run(tool("profile"), dying_by([&] { std::raise(rank == 1 ? SIGFPE : SIGTERM); }),
                      {{"PMI_RANK", std::to_string(rank)}});
    job.write(std::to_string(9 - rank * rank) + ".kp.json", run.folder.read(".kp.json"));
  }
  EXPECT_THAT(job.run({program("kp"), "report", "--json", "."}).err,
              testing::ContainsRegex("Rank 1 got SIGFPE .* 2 other ranks got SIGTERM"));
}

}  // namespace
}  // namespace kp::test
