// A child of the application would be returned by its `wait`, and its SIGCHLD would interrupt a
// sleep. So the helper is the child of a go-between: a process that shares our memory, and whose
// end sends no signal and is seen only by a `wait` that asks for such processes.
#include "base/system/helper_program.hpp"

#ifdef __linux__

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "base/no_cancellation.hpp"
#include "base/system/blocked_signals.hpp"

namespace kp {
namespace {

using HelperClock = std::chrono::steady_clock;

/// A helper may need this to find its libraries. It gets no other variable, since `LD_PRELOAD`
/// would load the job's other tools into it.
const char* const library_path_at_start = std::getenv("LD_LIBRARY_PATH");

/// All that the go-between needs. It must not allocate: if the application is killed meanwhile, one
/// of its threads may hold the heap's lock for ever.
struct Errand {
  char* const* arguments;
  char* const* environment;
  HelperClock::time_point deadline;
  std::string& output;  ///< Has its full size already.
  std::size_t output_bytes = 0;
  bool has_whole_output = false;
};

void read_output(int descriptor, Errand& errand) {
  while (HelperClock::now() < errand.deadline && errand.output_bytes < errand.output.size()) {
    pollfd readable{descriptor, POLLIN, 0};
    if (poll(&readable, 1, 50) <= 0) continue;
    const ssize_t size = read(descriptor, &errand.output[errand.output_bytes],
                              errand.output.size() - errand.output_bytes);
    errand.has_whole_output = size == 0;
    if (size <= 0) return;
    errand.output_bytes += static_cast<std::size_t>(size);
  }
}

/// Its descriptors and signal handlers are copies, so it may change them.
int go_between(void* argument) {
  Errand& errand = *static_cast<Errand*>(argument);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const int nothing = open("/dev/null", O_RDWR);
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nothing, standard);
  std::array<int, 2> ends{};
  pid_t helper = 0;
  if (pipe2(ends.data(), O_CLOEXEC) != 0 || dup2(ends[1], STDOUT_FILENO) < 0 ||
      posix_spawn(&helper, errand.arguments[0], nullptr, nullptr, errand.arguments,
                  errand.environment) != 0)
    return 1;
  close(STDOUT_FILENO);
  close(ends[1]);
  read_output(ends[0], errand);
  if (!errand.has_whole_output) kill(helper, SIGKILL);
  // One that waits for a dead file server does not even die, so this gives up after a second.
  for (int tries = 0; tries < 1000 && waitpid(helper, nullptr, WNOHANG) == 0; ++tries)
    poll(nullptr, 0, 1);
  return 0;
}

}  // namespace

std::optional<std::string> output_of_helper(std::vector<std::string> command,
                                            std::chrono::milliseconds patience) {
  constexpr std::size_t most_output_bytes = std::size_t{1} << 20U;
  constexpr std::size_t stack_bytes = std::size_t{256} << 10U;
  std::vector<char*> arguments(command.size() + 1);
  for (std::size_t index = 0; index < command.size(); ++index)
    arguments[index] = command[index].data();
  std::string library_path = "LD_LIBRARY_PATH=";
  if (library_path_at_start != nullptr) library_path += library_path_at_start;
  const std::array<char*, 2> environment{library_path.data(), nullptr};
  std::string output(most_output_bytes, '\0');
  Errand errand{arguments.data(), environment.data(), HelperClock::now() + patience, output};
  std::vector<char> stack(stack_bytes);

  const NoCancellation no_cancellation;
  const BlockedSignals blocked(all_signals());  // None of the application's handlers may run in it.
  // It uses this thread's `errno`, so this thread waits until it has ended.
  const pid_t child =
      clone(go_between, stack.data() + stack.size(), CLONE_VM | CLONE_VFORK, &errand);
  if (child > 0) waitpid(child, nullptr, static_cast<int>(__WCLONE));
  if (!errand.has_whole_output) return std::nullopt;
  output.resize(errand.output_bytes);
  return output;
}

}  // namespace kp

#else

std::optional<std::string> kp::output_of_helper(std::vector<std::string> /*command*/,
                                                std::chrono::milliseconds /*patience*/) {
  return std::nullopt;
}

#endif
