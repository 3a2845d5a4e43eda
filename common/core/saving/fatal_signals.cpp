#include "core/saving/fatal_signals.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <thread>

#include "core/dispatcher.hpp"
#include "core/system/blocked_signals.hpp"
#include "core/tools_state.hpp"

namespace kp {
namespace {

struct CaughtSignal {
  int number;
  std::string_view name;
  bool is_fault;  ///< If its handler merely returns, it comes again.
  struct sigaction previous {};
  std::atomic<bool> was_handled{false};
  std::atomic<std::uint64_t> times_survivable{0};
  std::atomic<std::uint64_t> next_time_to_save{1};

  /// A one-shot handler counts once. We reset it ourselves, since the kernel would remove ours too.
  bool takes_previous_handler() {
    const bool is_one_shot = (static_cast<unsigned>(previous.sa_flags) & SA_RESETHAND) != 0;
    return previous.sa_handler != SIG_DFL && !(was_handled.exchange(true) && is_one_shot);
  }
};

std::array<CaughtSignal, 8> caught_signals{{{SIGTERM, "SIGTERM", false},
                                            {SIGINT, "SIGINT", false},
                                            {SIGXCPU, "SIGXCPU", false},
                                            {SIGABRT, "SIGABRT", false},
                                            {SIGSEGV, "SIGSEGV", true},
                                            {SIGBUS, "SIGBUS", true},
                                            {SIGFPE, "SIGFPE", true},
                                            {SIGILL, "SIGILL", true}}};

std::atomic<pid_t> dying_process{0};

CaughtSignal& caught_signal(int number) {
  return *std::find_if(caught_signals.begin(), caught_signals.end(),
                       [&](const CaughtSignal& caught) { return caught.number == number; });
}

void save_all_dispatchers(int signal, bool is_fatal) {
  ToolsState::instance().for_each_dispatcher(
      [&](Dispatcher& dispatcher) { dispatcher.watcher().save_and_wait(signal, is_fatal); });
}

/// Some runtimes handle thousands of faults a second, so this saves the 1st, 2nd, 4th... time. The
/// mark moves only afterwards, so that threads which crash at once all wait for the save.
void save_in_case(CaughtSignal& caught) {
  const std::uint64_t times = ++caught.times_survivable;
  if (times < caught.next_time_to_save) return;
  save_all_dispatchers(caught.number, false);
  caught.next_time_to_save = 2 * times;
}

/// The signal stays blocked until the handler returns, so a core file shows where it first landed.
void die_by(int signal, siginfo_t* info, bool is_certain) {
  if (is_certain) dying_process = getpid();
  save_all_dispatchers(signal, is_certain);
  std::signal(signal, SIG_DFL);
  raise_again(signal, info);
}

void on_fatal_signal(int signal, siginfo_t* info, void* context) {
  CaughtSignal& caught = caught_signal(signal);
  struct sigaction current {};
  sigaction(signal, nullptr, &current);
  // Else a later handler calls us as its predecessor, and perhaps with only one argument.
  const bool is_from_kernel = current.sa_sigaction == on_fatal_signal;

  if (caught.takes_previous_handler()) {
    save_in_case(caught);
    if ((caught.previous.sa_flags & SA_SIGINFO) != 0)
      return caught.previous.sa_sigaction(signal, info, context);
    return caught.previous.sa_handler(signal);
  }
  // Without us, that later handler would have found nothing to call. And a container's first
  // process does not die of a signal that is sent to it.
  if (!caught.is_fault && (!is_from_kernel || getpid() == 1)) return save_in_case(caught);
  const bool has_info = is_from_kernel && (current.sa_flags & SA_SIGINFO) != 0;
  die_by(signal, has_info ? info : nullptr, is_from_kernel);
}

void put_handler_in_front(CaughtSignal& caught) {
  sigaction(caught.number, nullptr, &caught.previous);
  if (caught.previous.sa_handler == SIG_IGN) return;
  struct sigaction ours = caught.previous;  // So that the previous handler runs as it asked to.
  ours.sa_sigaction = on_fatal_signal;
  ours.sa_flags &= SA_RESTART | SA_NODEFER | SA_ONSTACK;
  ours.sa_flags |= SA_SIGINFO | (caught.number == SIGSEGV ? SA_ONSTACK : 0);
  if (caught.previous.sa_handler == SIG_DFL) ours.sa_flags |= SA_RESTART;
  sigaction(caught.number, &ours, nullptr);
}

/// After a stack overflow, a handler can run only on a spare stack. It is as large as a usual one,
/// for the application's handlers, and costs no memory until then.
void give_this_thread_a_spare_stack() {
  stack_t stack{};
  if (sigaltstack(nullptr, &stack) != 0 || (stack.ss_flags & SS_DISABLE) == 0) return;
  stack.ss_flags = 0;
  stack.ss_size = std::size_t{8} << 20U;
  stack.ss_sp =
      mmap(nullptr, stack.ss_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (stack.ss_sp != MAP_FAILED) sigaltstack(&stack, nullptr);
}

}  // namespace

void catch_fatal_signals() {
  if (!ToolsState::instance().claim("fatal signals")) return;
  give_this_thread_a_spare_stack();
  for (CaughtSignal& caught : caught_signals) put_handler_in_front(caught);
}

std::string_view fatal_signal_name(int signal) { return caught_signal(signal).name; }

void give_way_to_fatal_signal() {
  if (dying_process == getpid()) std::this_thread::sleep_for(2 * Watcher::deadline);
}

}  // namespace kp
