#pragma once

#include <sys/types.h>

#include <array>
#include <csignal>

namespace kp::cli {

/// The signals with which people and schedulers stop a job (the first four), or warn it.
constexpr std::array passed_signals{SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGUSR1,
                                    SIGUSR2, SIGALRM, SIGABRT, SIGXCPU, SIGURG};

sigset_t passed_signal_set();

/// Passes our signals on to a child, unless the child got them too.
///
/// A terminal, `timeout` and most launchers signal a whole process group, and schedulers signal
/// every process of a job. A second SIGTERM makes mpirun kill its ranks at once. A signal does not
/// say who else got it, so a helper process stands beside the child: what reaches the helper has
/// reached the child. The child stays in our group, so job control works as it would without kp.
class SignalRelay {
 public:
  /// Installs the handlers. The caller must have blocked `passed_signals`, and ignored SIGPIPE.
  explicit SignalRelay(pid_t child);
  /// Must run before the child is reaped, since another process could then be given its id. After
  /// this, the signals that stop a job act on kp itself, and the others are dropped.
  ~SignalRelay();
  SignalRelay(const SignalRelay&) = delete;
  SignalRelay& operator=(const SignalRelay&) = delete;

 private:
  pid_t helper_ = -1;
  std::array<struct sigaction, passed_signals.size()> previous_{};
};

}  // namespace kp::cli
