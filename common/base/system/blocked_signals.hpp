#pragma once

#include <pthread.h>

#include <cerrno>
#include <csignal>
#include <initializer_list>

namespace kp {

inline sigset_t signal_set(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  return set;
}

inline sigset_t all_signals_but(std::initializer_list<int> signals) {
  sigset_t set;
  sigfillset(&set);
  for (const int signal : signals) sigdelset(&set, signal);
  return set;
}

inline sigset_t all_signals() { return all_signals_but({}); }

/// Holds back some signals on this thread while it lives, and then leaves the mask and `errno` as
/// the application had them. A signal handler may use it.
class BlockedSignals {
 public:
  explicit BlockedSignals(const sigset_t& signals) {
    pthread_sigmask(SIG_BLOCK, &signals, &previous_mask_);
  }
  ~BlockedSignals() {
    pthread_sigmask(SIG_SETMASK, &previous_mask_, nullptr);
    errno = previous_errno_;
  }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;

 private:
  sigset_t previous_mask_{};
  int previous_errno_ = errno;
};

}  // namespace kp
