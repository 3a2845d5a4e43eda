#include "base/system/helper_program.hpp"

#ifdef __linux__

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <thread>

#include "base/no_cancellation.hpp"
#include "base/system/blocked_signals.hpp"

namespace kp {
namespace {

using HelperClock = std::chrono::steady_clock;

/// A helper may need this to find its libraries. It gets no other variable, since `LD_PRELOAD`
/// would load the job's other tools into it.
const char* const library_path_at_start = std::getenv("LD_LIBRARY_PATH");

/// Its descriptors are high, since applications count on their next file getting the lowest.
class HelperPipe {
 public:
  HelperPipe() {
    if (pipe2(ends_.data(), O_CLOEXEC) != 0) return;
    for (int& end : ends_) {
      const int low = end;
      end = fcntl(low, F_DUPFD_CLOEXEC, 48);
      close(low);
    }
  }
  ~HelperPipe() {
    close_writer();
    if (reader() >= 0) close(reader());
  }
  HelperPipe(const HelperPipe&) = delete;
  HelperPipe& operator=(const HelperPipe&) = delete;

  int reader() const { return ends_[0]; }
  int writer() const { return ends_[1]; }
  void close_writer() {
    if (writer() >= 0) close(writer());
    ends_[1] = -1;
  }

 private:
  std::array<int, 2> ends_{-1, -1};
};

/// Returns 0 if it fails.
pid_t start_helper(std::vector<std::string>& command, int output) {
  std::vector<char*> arguments(command.size() + 1);
  for (std::size_t index = 0; index < command.size(); ++index)
    arguments[index] = command[index].data();
  std::string library_path = "LD_LIBRARY_PATH=";
  if (library_path_at_start != nullptr) library_path += library_path_at_start;
  const std::array<char*, 2> environment{library_path.data(), nullptr};

  posix_spawn_file_actions_t files;
  if (posix_spawn_file_actions_init(&files) != 0) return 0;
  pid_t child = 0;
  const bool has_started =
      posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO) == 0 &&
      posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0) == 0 &&
      posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0) == 0 &&
      posix_spawn(&child, arguments[0], &files, nullptr, arguments.data(), environment.data()) == 0;
  posix_spawn_file_actions_destroy(&files);
  return has_started ? child : 0;
}

std::optional<std::string> read_to_end(int descriptor, HelperClock::time_point deadline) {
  std::string text;
  std::array<char, 4096> block{};
  while (HelperClock::now() < deadline) {
    pollfd readable{descriptor, POLLIN, 0};
    if (poll(&readable, 1, 50) <= 0) continue;
    const ssize_t size = read(descriptor, block.data(), block.size());
    if (size == 0) return text;
    if (size < 0 && errno != EINTR) break;
    if (size > 0) text.append(block.data(), static_cast<std::size_t>(size));
  }
  return std::nullopt;
}

/// A child that waits for a dead file server does not even die, so this gives up after a second.
void reap_helper(pid_t child) {
  for (int tries = 0; tries < 1000 && waitpid(child, nullptr, WNOHANG) == 0; ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

/// Signals of one kind merge while they wait. So if a child of the application's has also ended,
/// the signal is sent again.
void take_back_child_signal(pid_t child) {
  const sigset_t signals = signal_set({SIGCHLD});
  const timespec no_wait{};
  siginfo_t taken{};
  if (sigtimedwait(&signals, &taken, &no_wait) != SIGCHLD) return;
  siginfo_t other{};
  waitid(P_ALL, 0, &other, WEXITED | WSTOPPED | WNOHANG | WNOWAIT);
  if (taken.si_pid != child || other.si_pid != 0) kill(getpid(), SIGCHLD);
}

}  // namespace

std::optional<std::string> output_of_helper(std::vector<std::string> command,
                                            std::chrono::milliseconds patience) {
  const NoCancellation no_cancellation;
  const BlockedSignals blocked(signal_set({SIGCHLD}));
  HelperPipe output;
  if (output.reader() < 0 || output.writer() < 0) return std::nullopt;
  const pid_t child = start_helper(command, output.writer());
  if (child == 0) return std::nullopt;
  output.close_writer();
  std::optional<std::string> text = read_to_end(output.reader(), HelperClock::now() + patience);
  // If the application has reaped the child, its id may be another process's by now.
  if (!text && waitpid(child, nullptr, WNOHANG) == 0) kill(child, SIGKILL);
  reap_helper(child);
  take_back_child_signal(child);
  return text;
}

}  // namespace kp

#else

std::optional<std::string> kp::output_of_helper(std::vector<std::string> /*command*/,
                                                std::chrono::milliseconds /*patience*/) {
  return std::nullopt;
}

#endif
