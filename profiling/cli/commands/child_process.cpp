#include "cli/commands/child_process.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <system_error>

#include "cli/commands/console.hpp"
#include "cli/commands/signal_relay.hpp"

namespace kp::cli {
namespace {

/// If `exec` fails, writes its `errno` to `failure_pipe`.
[[noreturn]] void exec_command(const std::vector<std::string>& command, int failure_pipe) {
#ifdef __linux__
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // kp cannot catch SIGKILL in order to pass it on.
#endif
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& argument : command)
    arguments.push_back(const_cast<char*>(argument.c_str()));
  arguments.push_back(nullptr);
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

}  // namespace

Ending run_child(const std::vector<std::string>& command) {
  // The child inherits our mask and our ignored signals as we got them, which nohup relies on.
  const sigset_t passed = passed_signal_set();
  sigset_t mask;
  sigprocmask(SIG_BLOCK, &passed, &mask);
  const auto on_child = std::signal(SIGCHLD, SIG_DFL);
  std::array<int, 2> failure{};
  const pid_t child = pipe(failure.data()) == 0 ? fork() : -1;
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (child == 0) {
    for (const int descriptor : failure) fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    std::signal(SIGCHLD, on_child);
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
