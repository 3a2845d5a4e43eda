#include "cli/commands/child_process.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <fstream>
#include <iterator>
#include <system_error>
#include <thread>

#include "cli/commands/console.hpp"

namespace kp::cli {
namespace {

/// The signals with which people and schedulers stop a job (the first four), or warn it.
constexpr std::array passed_signals{SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGUSR1,
                                    SIGUSR2, SIGALRM, SIGABRT, SIGXCPU, SIGURG};
constexpr std::size_t requests_to_stop = 4;

sigset_t passed_signal_set() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : passed_signals) sigaddset(&signals, signal);
  return signals;
}

/// The signals that were ignored when kp started, as under nohup. Running a child changes how kp
/// handles some, and the next child must not inherit that.
const sigset_t& signals_ignored_at_start() {
  static const sigset_t ignored = [] {
    sigset_t signals;
    sigemptyset(&signals);
    for (int signal = 1; signal < NSIG; ++signal) {
      struct sigaction action {};
      if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN)
        sigaddset(&signals, signal);
    }
    return signals;
  }();
  return ignored;
}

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
std::array<std::atomic<bool>, NSIG> was_received{};
/// In the helper, for each signal: until when a request counts as a copy of a signal that the
/// helper got too, and is dropped.
std::array<std::atomic<Time::rep>, NSIG> is_echo_until{};

void ask_helper(int signal, siginfo_t* sent, void* /*context*/) {
  const pid_t child = running_child;
  if (child == 0 || sent->si_pid == child) return;
  was_received[static_cast<std::size_t>(signal)] = true;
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

/// Passes our signals on to a child, unless the child got them too.
///
/// A terminal, `timeout` and most launchers signal a whole process group, and schedulers signal
/// every process of a job. A second SIGTERM makes mpirun kill its ranks at once. A signal does not
/// say who else got it, so a helper process stands beside the child: what reaches the helper has
/// reached the child. The child stays in our group, so job control works as it would without kp.
class SignalRelay {
 public:
  /// Installs the handlers. The caller must have blocked `passed_signals`, and ignored SIGPIPE.
  explicit SignalRelay(pid_t child) {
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

  /// Must run before the child is reaped, since another process could then be given its id. After
  /// this, the signals that stop a job act on kp itself, and the others are dropped.
  ~SignalRelay() {
    running_child = 0;
    close(request_pipe.exchange(-1));
    if (helper_ > 0) {
      kill(helper_, SIGKILL);
      waitpid(helper_, nullptr, 0);
    }
    for (std::size_t index = 0; index < requests_to_stop; ++index) {
      sigaction(passed_signals[index], &previous_[index], nullptr);
    }
  }

  SignalRelay(const SignalRelay&) = delete;
  SignalRelay& operator=(const SignalRelay&) = delete;

 private:
  pid_t helper_ = -1;
  std::array<struct sigaction, passed_signals.size()> previous_{};
};

/// If `exec` fails, writes its `errno` to `failure_pipe`.
[[noreturn]] void exec_command(std::vector<std::string> command, int failure_pipe) {
#ifdef __linux__
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // kp cannot catch SIGKILL in order to pass it on.
#endif
  std::vector<char*> arguments(command.size() + 1);  // The last stays null.
  for (std::size_t index = 0; index < command.size(); ++index)
    arguments[index] = command[index].data();
  execvp(arguments.front(), arguments.data());
  const int cause = errno;
  [[maybe_unused]] const ssize_t written = write(failure_pipe, &cause, sizeof cause);
  _exit(cause == ENOENT ? 127 : 126);
}

/// Leaves the child to be reaped.
Ending wait_for(pid_t child) {
  siginfo_t end{};
  while (waitid(P_PID, static_cast<id_t>(child), &end, WEXITED | WNOWAIT) != 0) {
    if (errno != EINTR) throw std::system_error(errno, std::generic_category(), "cannot wait");
  }
  if (end.si_code == CLD_EXITED) return {end.si_status};
  return {128 + end.si_status, end.si_status};
}

int received_stop_request() {
  for (std::size_t index = 0; index < requests_to_stop; ++index) {
    const int signal = passed_signals[index];
    if (was_received[static_cast<std::size_t>(signal)] &&
        sigismember(&signals_ignored_at_start(), signal) == 0)
      return signal;
  }
  return 0;
}

}  // namespace

Ending run_child(const std::vector<std::string>& command) {
  // The child inherits our mask and our ignored signals as we got them, which nohup relies on.
  const sigset_t ignored = signals_ignored_at_start();
  const sigset_t passed = passed_signal_set();
  sigset_t mask;
  sigprocmask(SIG_BLOCK, &passed, &mask);
  std::signal(SIGCHLD, SIG_DFL);
  std::array<int, 2> failure{};
  const pid_t child = pipe(failure.data()) == 0 ? fork() : -1;
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (child == 0) {
    for (const int descriptor : failure) fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    for (int signal = 1; signal < NSIG; ++signal)
      std::signal(signal, sigismember(&ignored, signal) == 1 ? SIG_IGN : SIG_DFL);
    sigprocmask(SIG_SETMASK, &mask, nullptr);
    exec_command(command, failure[1]);
  }
  close(failure[1]);
  std::signal(SIGPIPE, SIG_IGN);  // A reader that has left must not change the exit status.
  Ending ending;
  {
    const SignalRelay relay(child);
    sigprocmask(SIG_SETMASK, &mask, nullptr);
    ending = wait_for(child);
  }
  waitpid(child, nullptr, 0);
  ending.stop_request = received_stop_request();

  int cause = 0;
  ending.started = read(failure[0], &cause, sizeof cause) <= 0;
  close(failure[0]);
  if (!ending.started) tell("cannot run " + command.front() + ": " + std::strerror(cause));
  return ending;
}

int end_like(const Ending& ending) {
  if (ending.signal != 0) {
    const rlimit no_core{};  // kp's core dump could overwrite the program's.
    setrlimit(RLIMIT_CORE, &no_core);
#ifdef __linux__
    prctl(PR_SET_DUMPABLE, 0);  // The limit does not apply if core dumps go to a pipe.
#endif
    std::signal(ending.signal, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    std::raise(ending.signal);
  }
  return ending.status;
}

}  // namespace kp::cli
