// Signals for which the application, or its MPI, has plans of its own.
#include <atomic>
#include <thread>

#include "common/core/dying/doomed_run.hpp"

namespace kp::test {
namespace {

const MockKokkos* handlers_kokkos = nullptr;
struct sigaction action_before {};

/// `install` runs before the first kernel, and so before kp installs its own handlers.
Application with_handlers(const MockKokkos::Body& install, const MockKokkos::Body& in_kernel) {
  return [=](MockKokkos& kokkos) {
    handlers_kokkos = &kokkos;
    use_default_signals();
    install();
    work_until(kokkos, in_kernel);
  };
}

void raise_term() { std::raise(SIGTERM); }
void say_handled(int /*signal*/) { say("handled\n"); }

void handle_with_info(int signal, void (*handler)(int, siginfo_t*, void*), unsigned flags = 0) {
  struct sigaction action {};
  action.sa_sigaction = handler;
  action.sa_flags = static_cast<int>(flags | SA_SIGINFO);
  sigaddset(&action.sa_mask, SIGUSR2);
  sigaction(signal, &action, &action_before);
}

TEST(Handlers, OneThatExitsKeepsItsStatus) {
  const MockRun run(saving_tools(),
                    with_handlers([] { handle(SIGTERM, [](int) { _exit(5); }); }, raise_term));
  EXPECT_EQ(run.status, 5);
  expect_saved(run, "SIGTERM");
}

TEST(Handlers, OneShotHandlerLikeOpenMpisGetsItsAddressAndMaskOnce) {
  static volatile char* page = nullptr;
  const auto handler = [](int /*signal*/, siginfo_t* info, void* /*context*/) {
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, nullptr, &mask);
    if (info->si_addr == page && sigismember(&mask, SIGUSR2) == 1) say("handled\n");
  };
  const MockRun run(saving_tools(),
                    with_handlers([&] { handle_with_info(SIGSEGV, handler, SA_RESETHAND); },
                                  [] { *(page = forbidden_page()) = 1; }));
  EXPECT_EQ(run.status, 128 + SIGSEGV);
  EXPECT_THAT(lines_with(run.out, "handled"), SizeIs(1));
  expect_saved(run, "SIGSEGV");
}

TEST(Handlers, NoneOfOursIsThereForAnMpiThatStartsAfterKokkos) {
  const MockRun run(saving_tools(), [](MockKokkos& /*kokkos*/) {
    if (std::signal(SIGABRT, SIG_DFL) != SIG_DFL) _exit(1);
  });
  EXPECT_EQ(run.status, 0) << run.err;
}

TEST(Handlers, IgnoredSignalStaysIgnoredEvenInAProgramThatIsStartedLater) {
  const auto in_kernel = [] {
    raise_term();
    if (std::system("kill -TERM $$") != 0 || !own_file(".kp.json").empty()) _exit(1);
  };
  const MockRun run(saving_tools(), with_handlers([] { handle(SIGTERM, SIG_IGN); }, in_kernel));
  EXPECT_EQ(run.status, 0);
  expect_complete(run, 3);
}

// Label: threads
TEST(Handlers, SignalThatIsBlockedForSigwaitNeverGoesToOurThread) {
  const auto in_kernel = [] {
    sigset_t signals;
    sigemptyset(&signals);
    for (const int signal : {SIGTERM, SIGUSR1}) sigaddset(&signals, signal);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    for (int signal : {SIGTERM, SIGUSR1}) {
      kill(getpid(), signal);
      sleep_ms(20);
      sigwait(&signals, &signal);
    }
  };
  const MockRun run(saving_tools(), with_handlers([] {}, in_kernel));
  EXPECT_EQ(run.status, 0);
  expect_complete(run, 3);
}

TEST(Handlers, SurvivedSignalLeavesTheUsualOutputOnceEvenAfterAChangeOfFolder) {
  const MockRun run(saving_tools(), [](MockKokkos& kokkos) {
    handle(SIGTERM, say_handled);
    work_until(kokkos, [] {
      errno = EDOM;
      raise_term();
      if (errno != EDOM || own_file(".kp.json").empty()) _exit(1);
    });
    std::filesystem::create_directory("later");
    std::filesystem::current_path("later");
    kokkos.parallel_for("work");
  });
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(lines_with(run.out, "handled"), SizeIs(1));
  EXPECT_EQ(run.err, "");
  expect_complete(run, 4);
}

TEST(Handlers, SignalsSurvivedInsideCallbacksLoseAndRepeatNothing) {
  const MockRun run(saving_tools(), [](MockKokkos& kokkos) {
    handle(SIGINT, [](int) {});
    std::atomic<bool> has_ended{false};
    std::thread sender([&, main = pthread_self()] {
      for (; !has_ended; sleep_ms(1)) pthread_kill(main, SIGINT);
    });
    for (int step = 0; step < 10'000; ++step) {
      kokkos.allocate("y", 0x2000, 8);
      kokkos.parallel_for("work");
      kokkos.free("y", 0x2000, 8);
    }
    has_ended = true;
    sender.join();
  });
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.err, "");
  expect_complete(run, 10'000);
}

TEST(Handlers, FaultsThatARuntimeRepairsAreSeldomSaved) {
  const auto repair = [](int /*signal*/, siginfo_t* info, void* /*context*/) {
    mprotect(info->si_addr, 1, PROT_WRITE);
  };
  const auto in_kernel = [] {
    for (int fault = 1; fault <= 100; ++fault) {
      segfault();
      if (std::remove(own_file(".kp.json").c_str()) == 0) say("saved\n");
    }
  };
  const MockRun run(saving_tools(),
                    with_handlers([&] { handle_with_info(SIGSEGV, repair); }, in_kernel));
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(lines_with(run.out, "saved"), SizeIs(7));
  expect_complete(run, 3);
}

TEST(Handlers, LaterOneThatRestoresOursAndRaisesAgain) {
  const auto in_kernel = [] {
    handle_with_info(SIGTERM, [](int signal, siginfo_t* /*info*/, void* /*context*/) {
      say("handled\n");
      sigaction(signal, &action_before, nullptr);
      std::raise(signal);
    });
    raise_term();
  };
  const MockRun run(saving_tools(), with_handlers([] {}, in_kernel));
  EXPECT_EQ(run.status, 128 + SIGTERM);
  EXPECT_THAT(lines_with(run.out, "handled"), SizeIs(1));
  expect_saved(run, "SIGTERM");
}

void call_any_earlier_handler(int signal, siginfo_t* info, void* context) {
  if (action_before.sa_handler != SIG_DFL) action_before.sa_sigaction(signal, info, context);
}

TEST(Handlers, LaterOneThatCallsOursSurvivesARequestToEnd) {
  const auto in_kernel = [] {
    handle_with_info(SIGTERM, call_any_earlier_handler);
    raise_term();
    if (own_file(".kp.json").empty()) _exit(1);
  };
  const MockRun run(saving_tools(), with_handlers([] {}, in_kernel));
  EXPECT_EQ(run.status, 0);
  expect_complete(run, 3);
}

TEST(Handlers, LaterOneThatCallsOursDiesOfAFault) {
  const auto in_kernel = [] {
    handle_with_info(SIGSEGV, call_any_earlier_handler);
    segfault();
  };
  const MockRun run(saving_tools(), with_handlers([] {}, in_kernel));
  EXPECT_EQ(run.status, 128 + SIGSEGV);
  expect_saved(run, "SIGSEGV");
}

void finalize_and_exit(int /*signal*/) {
  handlers_kokkos->finalize();
  _exit(3);
}

TEST(Handlers, OneThatFinalizesGetsAllReportsEvenInsideMalloc) {
  for (const int signal : {SIGTERM, SIGUSR1}) {
    const MockRun run(saving_tools(),
                      with_handlers([&] { handle(signal, finalize_and_exit, SA_NODEFER); },
                                    [&] { raise_inside_malloc(signal); }));
    EXPECT_EQ(run.status, 3);
    expect_complete(run, 3);
  }
}

TEST(Handlers, OneThatFinalizesInsidePrintfComesAfterWhatWasPrinted) {
  const auto in_kernel = [] {
    std::fputs("last words\n", stdout);
    flockfile(stdout);
    raise_term();
  };
  const MockRun run(saving_tools(),
                    with_handlers([] { handle(SIGTERM, finalize_and_exit); }, in_kernel));
  EXPECT_LT(run.out.find("last words"), run.out.find("written to"));
  expect_complete(run, 3);
}

TEST(Handlers, OneThatFinalizesReachesAForeignToolToo) {
  const auto install = [] {
    std::setvbuf(stdout, nullptr, _IONBF, 0);
    handle(SIGTERM, finalize_and_exit);
  };
  const MockRun run(saving_tools() + ';' + test_tool("foreign_probe_a"),
                    with_handlers(install, raise_term));
  EXPECT_THAT(lines_with(run.out, "probe 4: finalize"), SizeIs(1));
  EXPECT_TRUE(profile_in(run.folder).complete);
}

}  // namespace
}  // namespace kp::test
