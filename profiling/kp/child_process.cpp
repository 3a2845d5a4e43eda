#include "kp/child_process.hpp"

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
#include <csignal>
#include <cstring>
#include <system_error>

#include "kp/console.hpp"

namespace kp::cli {
namespace {

/// Those with which people and schedulers stop a job (the first four), or warn it.
constexpr std::array passed_signals{SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGUSR1,
                                    SIGUSR2, SIGALRM, SIGABRT, SIGXCPU, SIGURG};

std::atomic<pid_t> running_child{0};

void pass_on(int signal, siginfo_t* sent, void* /*context*/) {
  const pid_t child = running_child;
  // A key's signal goes to the whole foreground group, and a second one makes mpirun panic.
  const bool is_key =
      (signal == SIGINT || signal == SIGQUIT) && sent->si_code != SI_USER && sent->si_pid == 0;
  const int saved_errno = errno;
  if (child > 0 && !is_key && sent->si_pid != child) kill(child, signal);
  errno = saved_errno;
}

/// Writes the cause to `failure_pipe` if it cannot.
[[noreturn]] void become(const std::vector<std::string>& command, int failure_pipe) {
#ifdef __linux__
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // The one signal that cannot be passed on.
#endif
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  execvp(words.front(), words.data());
  const int cause = errno;
  [[maybe_unused]] const ssize_t written = write(failure_pipe, &cause, sizeof cause);
  _exit(cause == ENOENT ? 127 : 126);
}

Ending wait_for(pid_t child) {
  siginfo_t end{};
  // Not yet reaped, so that no signal goes to another process that was given its id.
  while (waitid(P_PID, static_cast<id_t>(child), &end, WEXITED | WNOWAIT) != 0) {
    if (errno != EINTR) throw std::system_error(errno, std::generic_category(), "cannot wait");
  }
  running_child = 0;
  waitpid(child, nullptr, 0);
  if (end.si_code == CLD_EXITED) return {end.si_status};
  return {128 + end.si_status, end.si_status};
}

}  // namespace

Ending run_child(const std::vector<std::string>& command) {
  struct sigaction passing {};
  passing.sa_sigaction = pass_on;
  passing.sa_flags = SA_SIGINFO | SA_RESTART;
  sigemptyset(&passing.sa_mask);
  for (const int signal : passed_signals) sigaddset(&passing.sa_mask, signal);

  // The child inherits our mask and our ignored signals as we got them, which nohup relies on.
  sigset_t mask;
  sigprocmask(SIG_BLOCK, &passing.sa_mask, &mask);
  const auto on_child = std::signal(SIGCHLD, SIG_DFL);
  std::array<int, 2> failure{};
  const pid_t child = pipe(failure.data()) == 0 ? fork() : -1;
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (child == 0) {
    for (const int descriptor : failure) fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    std::signal(SIGCHLD, on_child);
    sigprocmask(SIG_SETMASK, &mask, nullptr);
    become(command, failure[1]);
  }
  running_child = child;
  std::array<struct sigaction, passed_signals.size()> before{};
  for (std::size_t index = 0; index < before.size(); ++index) {
    sigaction(passed_signals[index], &passing, &before[index]);
  }
  std::signal(SIGPIPE, SIG_IGN);  // A reader that has left must not change the exit status.
  sigprocmask(SIG_SETMASK, &mask, nullptr);

  close(failure[1]);
  Ending ending = wait_for(child);
  int cause = 0;
  ending.started = read(failure[0], &cause, sizeof cause) <= 0;
  close(failure[0]);
  if (!ending.started) tell("cannot run " + command.front() + ": " + std::strerror(cause));

  // From here on a request to stop is for us, and a warning to the program is for nobody.
  constexpr std::size_t requests_to_stop = 4;
  for (std::size_t index = 0; index < requests_to_stop; ++index) {
    sigaction(passed_signals[index], &before[index], nullptr);
  }
  return ending;
}

int end_like(const Ending& ending) {
  if (ending.signal != 0) {
    const rlimit no_core{};  // Ours could replace the program's.
    setrlimit(RLIMIT_CORE, &no_core);
#ifdef __linux__
    prctl(PR_SET_DUMPABLE, 0);  // A handler of cores ignores the limit.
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
