#include "base/system/in_handler.hpp"

#if KP_CAN_SAVE_INSIDE_HANDLER
#include <poll.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <ctime>
#include <utility>

#include "base/system/blocked_signals.hpp"
#endif

namespace kp {

#if KP_CAN_SAVE_INSIDE_HANDLER

// These are system calls, since glibc's `timer_create` allocates before version 2.34.
bool SignalTimer::start(int signal, std::chrono::nanoseconds delay, Target target) {
  sigevent event{};
  event.sigev_notify = target == Target::process ? SIGEV_SIGNAL : SIGEV_THREAD_ID;
  event.sigev_signo = signal;
  event.sigev_value.sival_ptr = this;
  event._sigev_un._tid = static_cast<pid_t>(syscall(SYS_gettid));
  int id = -1;
  if (syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &id) != 0) return false;
  id_ = id;
  constexpr std::chrono::seconds second{1};
  const itimerspec when{{}, {delay / second, (delay % second).count()}};
  return syscall(SYS_timer_settime, id, 0, &when, nullptr) == 0;
}

void SignalTimer::cancel() {
  if (id_ >= 0) syscall(SYS_timer_delete, std::exchange(id_, -1));
}

namespace {

/// The deadline's timer sends SIGABRT too.
constexpr std::array crash_signals{SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL};

/// Handlers belong to the whole process, so there is one guarded call at a time.
struct GuardedCall {
  std::atomic<pthread_t> thread{};
  const std::function<void()>* work = nullptr;
  std::chrono::seconds deadline{};
  SignalTimer timer;
  std::array<struct sigaction, crash_signals.size()> previous_handlers{};
  ucontext_t caller{};
  ucontext_t callee{};
  std::atomic<bool> has_begun{false};
  std::atomic<bool> has_ended{false};
  std::atomic<int> signal_from_outside{0};
} guarded_call;

/// From 128 KiB on, `malloc` would use `mmap`, and freeing the block would not help the heap.
constexpr std::size_t reserved_block_bytes = std::size_t{120} << 10U;
std::array<std::atomic<void*>, 4> reserved_blocks{};

void abandon_guarded_call(int signal, siginfo_t* info, void* /*context*/) {
  if (info->si_code == SI_USER) {
    guarded_call.signal_from_outside = signal;  // No crash, but a `kill`: it is passed on later.
    return;
  }
  if (guarded_call.thread == pthread_self()) setcontext(&guarded_call.caller);
  // Another thread has crashed. Its fault comes again when the application's handler is back.
  while (guarded_call.thread != pthread_t{}) poll(nullptr, 0, 1);
  if (signal == SIGABRT) raise(signal);
}

void run_guarded_work() {
  guarded_call.timer.start(SIGABRT, guarded_call.deadline, SignalTimer::Target::this_thread);
  for (std::atomic<void*>& block : reserved_blocks) std::free(block.exchange(nullptr));
  (*guarded_call.work)();
  guarded_call.timer.cancel();  // Here, so that a SIGABRT on its way still finds our handler.
  guarded_call.has_ended = true;
}

// Not `swapcontext`, for which AddressSanitizer prints a warning into the application's output.
void run_on_stack(void* stack) {
  getcontext(&guarded_call.callee);
  guarded_call.callee.uc_stack = {stack, 0, own_stack_bytes};
  guarded_call.callee.uc_link = &guarded_call.caller;
  for (const int signal : crash_signals) sigdelset(&guarded_call.callee.uc_sigmask, signal);
  makecontext(&guarded_call.callee, run_guarded_work, 0);
  getcontext(&guarded_call.caller);
  if (!guarded_call.has_begun.exchange(true)) setcontext(&guarded_call.callee);
}

}  // namespace

void reserve_heap_for_guarded_call() {
  for (std::atomic<void*>& block : reserved_blocks)
    std::free(block.exchange(std::malloc(reserved_block_bytes)));
}

bool call_guarded(const std::function<void()>& work, std::chrono::seconds deadline) {
  void* stack = mmap(nullptr, own_stack_bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  if (stack == MAP_FAILED) return false;
  for (pthread_t none{}; !guarded_call.thread.compare_exchange_strong(none, pthread_self());
       none = {}) {
    poll(nullptr, 0, 1);
  }
  guarded_call.work = &work;
  guarded_call.deadline = deadline;
  guarded_call.has_begun = false;
  guarded_call.has_ended = false;
  struct sigaction abandon {};
  abandon.sa_sigaction = abandon_guarded_call;
  abandon.sa_flags = SA_SIGINFO | SA_RESTART;
  abandon.sa_mask = all_signals();
  for (std::size_t index = 0; index < crash_signals.size(); ++index)
    sigaction(crash_signals[index], &abandon, &guarded_call.previous_handlers[index]);

  run_on_stack(stack);

  guarded_call.timer.cancel();
  for (std::size_t index = 0; index < crash_signals.size(); ++index)
    sigaction(crash_signals[index], &guarded_call.previous_handlers[index], nullptr);
  if (const int signal = guarded_call.signal_from_outside.exchange(0)) kill(getpid(), signal);
  const bool has_ended = guarded_call.has_ended;
  guarded_call.thread = pthread_t{};
  munmap(stack, own_stack_bytes);
  return has_ended;
}

#else

bool SignalTimer::start(int /*signal*/, std::chrono::nanoseconds /*delay*/, Target /*target*/) {
  return false;
}
void SignalTimer::cancel() { id_ = -1; }
void reserve_heap_for_guarded_call() {}

bool call_guarded(const std::function<void()>& work, std::chrono::seconds /*deadline*/) {
  work();
  return true;
}

#endif

}  // namespace kp
