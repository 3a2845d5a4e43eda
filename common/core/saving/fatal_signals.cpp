#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <optional>
#include <thread>

#include "base/no_cancellation.hpp"
#include "base/process_state.hpp"
#include "base/rank.hpp"
#include "base/system/blocked_signals.hpp"
#include "base/system/in_handler.hpp"
#include "core/dispatcher.hpp"
#include "core/saving/run_saver.hpp"
#include "core/tools_state.hpp"

namespace kp {
namespace {

/// A signal that lands inside `malloc` leaves the heap locked or half changed for as long as its
/// handler runs, and then the run cannot be saved. But a request such as SIGTERM could as well have
/// come a moment later. So the handler returns, and a timer sends the signal again.
class PostponedSignal {
 public:
  using Clock = std::chrono::steady_clock;

  /// Returns nothing if the signal is postponed, and the handler must then return at once.
  /// Otherwise it returns when the signal first came, and sets `info` to what came with it then.
  std::optional<Clock::time_point> admit(siginfo_t& info, bool should_wait) {
    const Clock::time_point now = Clock::now();
    Clock::time_point arrival = arrival_;
    if (!timer_.has_sent(info)) {
      if (!should_wait) return now;
      // A signal that comes while another is postponed merges with it, as pending signals do.
      if (now < arrival + longest_delay || !arrival_.compare_exchange_strong(arrival, now))
        return std::nullopt;
      first_info_ = info;
      arrival_ = arrival = now;  // Once more, to publish `first_info_`.
    }
    info = first_info_;
    timer_.cancel();
    if (should_wait && now < arrival + longest_delay &&
        timer_.start(info.si_signo, delay, SignalTimer::Target::process))
      return std::nullopt;
    arrival_ = Clock::time_point();
    return arrival;
  }

 private:
  static constexpr std::chrono::microseconds delay{100};
  /// Open MPI sends SIGKILL after a second, and the run must be saved by then.
  static constexpr std::chrono::milliseconds longest_delay{250};

  SignalTimer timer_;
  siginfo_t first_info_{};
  std::atomic<Clock::time_point> arrival_{Clock::time_point()};
};

struct CaughtSignal {
  int number;
  std::string_view name;
  bool is_fault;  ///< If the handler merely returns, the signal comes again.
  struct sigaction previous {};
  std::atomic<bool> was_handled{false};
  std::atomic<std::uint64_t> times_survivable{0};
  std::atomic<std::uint64_t> next_time_to_save{1};
  PostponedSignal postponed{};

  /// An `SA_RESETHAND` handler runs once. We see to that, since the kernel would remove ours too.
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
/// The pid, if this process is one of several ranks. The child of a `fork` is not a rank.
pid_t rank_process = 0;

CaughtSignal& caught_signal(int number) {
  return *std::find_if(caught_signals.begin(), caught_signals.end(),
                       [&](const CaughtSignal& caught) { return caught.number == number; });
}

bool any_watcher(bool (Watcher::*has_property)() const) {
  bool any = false;
  ToolsState::instance().for_each_dispatcher(
      [&](Dispatcher& dispatcher) { any = any || (dispatcher.saver().watcher().*has_property)(); });
  return any;
}

bool has_anything_to_save() { return any_watcher(&Watcher::is_running); }

/// For a signal that the process may survive. Some runtimes handle thousands of faults a second, so
/// this saves the 1st, 2nd, 4th... time. The threshold rises only after the save, so that threads
/// which crash at once all wait for it.
void save_for_survivable_signal(CaughtSignal& caught, bool is_unsafe) {
  const std::uint64_t times = ++caught.times_survivable;
  if (times < caught.next_time_to_save) return;
  ToolsState::instance().for_each_dispatcher([&](Dispatcher& dispatcher) {
    // Allocating on a thread that is inside `malloc` would damage the heap of a run that goes on.
    if (!is_unsafe || dispatcher.saver().watcher().has_thread())
      dispatcher.saver().watcher().save_and_wait(caught.number, false);
  });
  caught.next_time_to_save = 2 * times;
}

bool is_from_this_process(const siginfo_t& info) {
  return info.si_pid == getpid() && info.si_code != SI_TIMER;  // A timer has its id in that place.
}

/// The watcher's thread cannot block the signals of faults, so one that `kill` sends to the process
/// may land there. That thread cannot save while it is in a handler.
bool has_strayed_to_watcher(const siginfo_t& info) {
  if (info.si_code != SI_USER && info.si_code != SI_QUEUE && info.si_code != SI_TIMER) return false;
  return any_watcher(&Watcher::is_this_thread);
}

/// A launcher that ends a job sends SIGKILL as soon as one rank has died, which cuts off the slower
/// ranks' saves. While none has died, Open MPI's `mpirun` waits for a second.
void let_other_ranks_save(std::chrono::steady_clock::time_point arrival) {
  const BlockedSignals blocked(all_signals());
  const NoCancellation no_cancellation;
  std::this_thread::sleep_until(arrival + std::chrono::milliseconds(900));
}

/// `info` is null if another handler has called ours, or did not ask for it.
void die_by(const CaughtSignal& caught, siginfo_t* info, bool is_certain,
            std::chrono::steady_clock::time_point arrival) {
  const int signal = caught.number;
  const bool is_from_launcher = rank_process == getpid() && !caught.is_fault && info != nullptr &&
                                !is_from_this_process(*info);
  if (is_certain) dying_process = getpid();
  ToolsState::instance().for_each_dispatcher([&](Dispatcher& dispatcher) {
    dispatcher.saver().watcher().save_and_wait(signal, is_certain);
  });
  if (is_from_launcher) let_other_ranks_save(arrival);
  // The signal stays blocked until the handler returns, so a core file shows where it first landed.
  std::signal(signal, SIG_DFL);
  // A faulting instruction runs again and faults again, with its own address. Valgrind takes a
  // fault that is sent to it for one of its own. The timer is for faults that do not come again.
  static SignalTimer last_resort;
  const bool will_fault_again = caught.is_fault && info != nullptr && info->si_code > 0;
  if (!will_fault_again ||
      !last_resort.start(signal, std::chrono::seconds(1), SignalTimer::Target::process))
    raise_again(signal, info);
}

void on_fatal_signal(int signal, siginfo_t* info, void* context) {
  CaughtSignal& caught = caught_signal(signal);
  struct sigaction current {};
  sigaction(signal, nullptr, &current);
  // If not, a handler that was installed later is calling us, perhaps with only one argument.
  const bool is_from_kernel = current.sa_sigaction == on_fatal_signal;
  siginfo_t* known_info = is_from_kernel && (current.sa_flags & SA_SIGINFO) != 0 ? info : nullptr;

  const bool is_unsafe =
      !caught.is_fault && has_anything_to_save() &&
      may_have_interrupted_heap_or_record(known_info != nullptr ? context : nullptr);
  std::optional arrival = std::chrono::steady_clock::now();
  if (known_info != nullptr) {
    const BlockedSignals blocked(all_signals());
    // A handler that has cleaned up and raises its signal again must not see the program go on.
    const bool can_wait_for_heap = is_unsafe && !is_from_this_process(*info);
    arrival = caught.postponed.admit(*info, can_wait_for_heap || has_strayed_to_watcher(*info));
    if (!arrival) return;
  }

  if (caught.takes_previous_handler()) {
    save_for_survivable_signal(caught, is_unsafe);
    if ((caught.previous.sa_flags & SA_SIGINFO) != 0)
      return caught.previous.sa_sigaction(signal, info, context);
    return caught.previous.sa_handler(signal);
  }
  // Without us, that later handler would have found nothing to call. And a container's first
  // process does not die of a signal that is sent to it.
  if (!caught.is_fault && (!is_from_kernel || getpid() == 1))
    return save_for_survivable_signal(caught, is_unsafe);
  die_by(caught, known_info, is_from_kernel, *arrival);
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

/// After a stack overflow, a handler can run only on a `sigaltstack`. It is as large as a normal
/// stack, since the application's handlers run on it too, and costs no memory until it is used.
void install_sigaltstack() {
  stack_t stack{};
  if (sigaltstack(nullptr, &stack) != 0 || (stack.ss_flags & SS_DISABLE) == 0) return;
  stack.ss_flags = 0;
  stack.ss_size = own_stack_bytes;
  stack.ss_sp =
      mmap(nullptr, stack.ss_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (stack.ss_sp != MAP_FAILED) sigaltstack(&stack, nullptr);
}

}  // namespace

void catch_fatal_signals() {
  if (!claim_once("fatal signals")) return;
  locate_runtime_libraries();
  if (has_launcher() && launcher_ranks() != 1) rank_process = getpid();
  install_sigaltstack();
  for (CaughtSignal& caught : caught_signals) put_handler_in_front(caught);
}

std::string_view fatal_signal_name(int signal) { return caught_signal(signal).name; }

void give_way_to_fatal_signal() {
  if (dying_process == getpid()) std::this_thread::sleep_for(2 * Watcher::deadline);
}

}  // namespace kp
