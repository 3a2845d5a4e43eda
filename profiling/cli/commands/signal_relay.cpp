#include "cli/commands/signal_relay.hpp"

#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <fstream>
#include <iterator>
#include <thread>

namespace kp::cli {
namespace {

using Time = std::chrono::steady_clock::time_point;

/// A scheduler signals a job's processes one by one, so the helper's turn may come after ours.
constexpr std::chrono::milliseconds wait_for_helpers_turn{100};
/// The helper's turn may also come first, and on a busy node our handler can run much later.
constexpr std::chrono::seconds longest_lag_behind_helper{2};

/// From our handler to the helper.
struct Request {
  Time received;
  int signal;
};

std::atomic<pid_t> running_child{0};
std::atomic<int> request_pipe{-1};
/// In the helper, for each signal: until when a request counts as a copy of a signal that the
/// helper got too, and is dropped.
std::array<std::atomic<Time::rep>, NSIG> is_echo_until{};

void ask_helper(int signal, siginfo_t* sent, void* /*context*/) {
  const pid_t child = running_child;
  if (child == 0 || sent->si_pid == child) return;
  const int saved_errno = errno;
  const Request request{std::chrono::steady_clock::now(), signal};
  // If the helper is gone, the child had better get the signal twice than not at all.
  if (write(request_pipe, &request, sizeof request) < 0) kill(child, signal);
  errno = saved_errno;
}

void note_arrival(int signal, siginfo_t* /*sent*/, void* /*context*/) {
  is_echo_until[static_cast<std::size_t>(signal)] =
      (std::chrono::steady_clock::now() + longest_lag_behind_helper).time_since_epoch().count();
}

void handle_all(void (*handler)(int, siginfo_t*, void*), struct sigaction* previous) {
  struct sigaction action {};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  action.sa_mask = passed_signal_set();
  for (const int signal : passed_signals) sigaction(signal, &action, previous++);
}

/// `killall kp` and `pkill -f "kp run"` must miss the helper, as they miss the child.
void rename_process() {
#ifdef __linux__
  constexpr const char* name = "signal-relay";
  prctl(PR_SET_NAME, name);
  std::ifstream arguments("/proc/self/cmdline");
  const auto bytes = std::distance(std::istreambuf_iterator<char>(arguments), {});
  if (bytes > 0) std::strncpy(program_invocation_name, name, static_cast<std::size_t>(bytes) - 1);
  prctl(PR_SET_DUMPABLE, 0);  // This hides /proc/PID/exe, by which `pidof` goes.
#endif
}

/// Ends when the pipe closes, as it does if kp is killed.
[[noreturn]] void serve_requests(int requests, pid_t child) {
  rename_process();
  std::array<struct sigaction, passed_signals.size()> unused{};
  handle_all(note_arrival, unused.data());
  const sigset_t signals = passed_signal_set();
  sigprocmask(SIG_UNBLOCK, &signals, nullptr);
  for (Request request{}; read(requests, &request, sizeof request) > 0;) {
    std::this_thread::sleep_until(request.received + wait_for_helpers_turn);
    const bool is_echo = request.received.time_since_epoch().count() <
                         is_echo_until[static_cast<std::size_t>(request.signal)];
    // Some programs, such as `timeout`, leave the group, and so miss its signals.
    if (!is_echo || getpgid(child) != getpgrp()) kill(child, request.signal);
  }
  _exit(0);
}

}  // namespace

sigset_t passed_signal_set() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : passed_signals) sigaddset(&signals, signal);
  return signals;
}

SignalRelay::SignalRelay(pid_t child) {
  std::array ends{-1, -1};
  if (pipe(ends.data()) == 0) helper_ = fork();
  if (helper_ == 0) {
    close(ends[1]);
    serve_requests(ends[0], child);
  }
  close(ends[0]);
  request_pipe = ends[1];
  running_child = child;
  handle_all(ask_helper, previous_.data());
}

SignalRelay::~SignalRelay() {
  running_child = 0;
  close(request_pipe.exchange(-1));
  if (helper_ > 0) {
    kill(helper_, SIGKILL);
    waitpid(helper_, nullptr, 0);
  }
  constexpr std::size_t requests_to_stop = 4;
  for (std::size_t index = 0; index < requests_to_stop; ++index) {
    sigaction(passed_signals[index], &previous_[index], nullptr);
  }
}

}  // namespace kp::cli
