// Signals that land at a random moment of a program that does little but allocate.
#include <sys/wait.h>

#include <cstring>
#include <thread>

#include "common/core/dying/doomed_run.hpp"

namespace kp::test {
namespace {

/// About a third of the signals land while the heap is locked or half changed.
constexpr int tries = 25;

void allocate_for_a_while() {
  const std::vector<std::vector<double>> buffers(20, std::vector<double>(400));
}

/// Like a launcher, it is another process.
void have_signal_sent(int signal, int attempt) {
  const pid_t self = getpid();
  if (fork() != 0) return;
  usleep(static_cast<useconds_t>(2000 + 37 * attempt));
  kill(self, signal);
  _exit(0);
}

Outcome run_until_signal(const Sandbox& folder, const std::string& list, int signal, int attempt,
                         const Application& prepare) {
  return folder.fork({{"KOKKOS_TOOLS_LIBS", list}}, [&] {
    use_default_signals();
    mallopt(M_ARENA_MAX, 1);  // Any thread of kp's shares the application's heap.
    MockKokkos kokkos;
    kokkos.initialize();
    prepare(kokkos);
    work_until(kokkos, [&] {
      have_signal_sent(signal, attempt);
      for (;;) allocate_for_a_while();
    });
  });
}

class InsideMalloc : public testing::Test {
  void SetUp() override {
    if (has_sanitizer() || is_emulated()) GTEST_SKIP() << "It needs glibc's heap, and real signals";
  }
};

TEST_F(InsideMalloc, RequestToEndAlwaysLeavesTheProfile) {
  for (int attempt = 0; attempt < tries && !HasFailure(); ++attempt) {
    const Sandbox folder;
    const Outcome run =
        run_until_signal(folder, tool("profile"), SIGTERM, attempt, [](MockKokkos&) {});
    EXPECT_EQ(run.status, 128 + SIGTERM);
    expect_profile_of_the_work(folder, "SIGTERM");
  }
}

TEST_F(InsideMalloc, TimerWithNoThreadSavesItsFile) {
  for (int attempt = 0; attempt < tries && !HasFailure(); ++attempt) {
    const Sandbox folder;
    const Outcome run =
        run_until_signal(folder, tool("kernel_timer"), SIGTERM, attempt, [](MockKokkos&) {});
    EXPECT_EQ(run.status, 128 + SIGTERM);
    EXPECT_EQ(run.err, "");
    EXPECT_EQ(calls_in(from_dat(folder.read(".dat"))).at("work"), 3U);
  }
}

TEST_F(InsideMalloc, HandlerThatExitsKeepsItsStatusAndGetsTheReports) {
  const auto prepare = [](MockKokkos&) { handle(SIGTERM, [](int) { std::exit(7); }); };
  for (int attempt = 0; attempt < tries && !HasFailure(); ++attempt) {
    const Sandbox folder;
    const Outcome run = run_until_signal(folder, tools({"kernel_timer", "space_time_stack", "hwm"}),
                                         SIGTERM, attempt, prepare);
    EXPECT_EQ(run.status, 7);
    EXPECT_EQ(timer_rows(run.out).at("ParFor work").calls, 3U);
    EXPECT_THAT(run.out, HasSubstr("END KOKKOS PROFILING REPORT"));
  }
}

TEST_F(InsideMalloc, EarlierHandlerStillLearnsWhoSentTheSignal) {
  const auto prepare = [](MockKokkos&) {
    struct sigaction action {};
    action.sa_flags = SA_SIGINFO;
    action.sa_sigaction = [](int, siginfo_t* info, void*) {
      _exit(info->si_code == SI_USER && info->si_pid == wait(nullptr) ? 5 : 1);
    };
    sigaction(SIGINT, &action, nullptr);
  };
  for (int attempt = 0; attempt < tries && !HasFailure(); ++attempt)
    EXPECT_EQ(run_until_signal(Sandbox(), tool("profile"), SIGINT, attempt, prepare).status, 5);
}

TEST_F(InsideMalloc, ProgramNeverGoesOnAfterItsHandlerHasRaisedTheSignalAgain) {
  static struct sigaction before {};
  static volatile std::sig_atomic_t has_cleaned_up = 0;
  for (int attempt = 0; attempt < tries && !HasFailure(); ++attempt) {
    const MockRun run(tool("kernel_timer"), [&](MockKokkos& kokkos) {
      use_default_signals();
      kokkos.parallel_for("work");
      sigaction(SIGTERM, nullptr, &before);
      handle(SIGTERM, [](int signal) {
        has_cleaned_up = 1;
        sigaction(signal, &before, nullptr);
        std::raise(signal);
      });
      have_signal_sent(SIGTERM, attempt);
      while (has_cleaned_up == 0) allocate_for_a_while();
      _exit(0);
    });
    EXPECT_EQ(run.status, 128 + SIGTERM);
  }
}

TEST_F(InsideMalloc, LongCopyIsNotTakenForIt) {
  for (const bool copies : {true, false}) {
    const MockRun run(tool("kernel_timer"), [&](MockKokkos& kokkos) {
      handle(SIGTERM, [](int) { _exit(5); });
      std::vector<char> bytes(40'000'000);
      work_until(kokkos, [&, data = bytes.data(), half = bytes.size() / 2] {
        have_signal_sent(SIGTERM, 0);
        for (;;) copies ? std::memcpy(data, data + half, half) : std::memset(data, 1, half);
      });
    });
    EXPECT_EQ(run.status, 5);
    EXPECT_THAT(run.folder.files(".dat"), SizeIs(1));
  }
}

int threads_of_this_process() {
  return static_cast<int>(
      std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}));
}

TEST(OneThread, StaysAloneUnderTheTimersTheStackAndTheHighWaterMark) {
  if (has_sanitizer() || is_emulated()) GTEST_SKIP() << "It may have a thread of its own";
  const MockRun run(
      tools({"kernel_timer", "kernel_timer_json", "space_time_stack", "hwm", "hwm_mpi"}),
      [](MockKokkos& kokkos) {
        handle(SIGTERM, [](int) {});
        work_until(kokkos, [] { std::raise(SIGTERM); });
        _exit(threads_of_this_process());
      });
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(calls_in(from_dat(run.folder.read(".dat"))).at("last"), 1U);
}

TEST(OneThread, GetsKpsThreadOnceItHasStartedAnother) {
  const MockRun run(tool("kernel_timer"), [](MockKokkos& kokkos) {
    use_default_signals();
    kokkos.parallel_for("first");
    std::thread([] {}).join();
    work_until(kokkos, [] { raise_inside_malloc(SIGABRT); });
  });
  EXPECT_EQ(run.status, 128 + SIGABRT);
  EXPECT_THAT(run.folder.files(".dat"), SizeIs(1));
}

TEST(OneThread, GetsAllReportsFromAHandlerThatFinalizes) {
  static const MockKokkos* running = nullptr;
  const MockRun run(tools({"space_time_stack", "kernel_timer"}), [](MockKokkos& kokkos) {
    running = &kokkos;
    handle(SIGUSR1, [](int) {
      running->finalize();
      _exit(3);
    });
    work_until(kokkos, [] { raise_inside_malloc(SIGUSR1); });
  });
  EXPECT_EQ(run.status, 3);
  EXPECT_EQ(timer_rows(run.out).at("ParFor work").calls, 3U);
  EXPECT_THAT(run.out, HasSubstr("END KOKKOS PROFILING REPORT"));
}

/// As an overrun would: every later request that no cached block serves makes glibc abort.
void damage_the_heap() {
  constexpr std::size_t bytes = 100'000;
  auto* volatile block = static_cast<char*>(std::malloc(bytes));
  void* volatile fence_post = std::malloc(bytes);
  static_cast<void>(fence_post);
  char* volatile freed = block;
  std::free(block);
  std::memset(freed - sizeof(std::size_t), 0, sizeof(std::size_t));
}

TEST(OneThread, KeepsItsOwnEndingIfSavingCrashesOnADamagedHeap) {
  if (has_sanitizer() || is_emulated()) GTEST_SKIP() << "It needs glibc's heap, and one thread";
  const MockRun run(tool("kernel_timer"), [](MockKokkos& kokkos) {
    use_default_signals();
    handle(SIGTERM, [](int) { _exit(5); });
    work_until(kokkos, [] {
      damage_the_heap();
      std::raise(SIGTERM);
    });
  });
  EXPECT_EQ(run.status, 5);
  EXPECT_THAT(run.folder.files(".dat"), IsEmpty());
}

}  // namespace
}  // namespace kp::test
