#include "base/system/signal_timer.hpp"

#include <utility>

#include "base/system/interrupted_code.hpp"

#if KP_CAN_SAVE_INSIDE_HANDLER
#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>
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

#else

bool SignalTimer::start(int /*signal*/, std::chrono::nanoseconds /*delay*/, Target /*target*/) {
  return false;
}

void SignalTimer::cancel() { id_ = -1; }

#endif

bool SignalTimer::has_sent(const siginfo_t& info) const {
  return info.si_code == SI_TIMER && info.si_value.sival_ptr == this;
}

}  // namespace kp
