#pragma once

#include <chrono>
#include <csignal>

namespace kp {

/// Sends this process a signal after a while, with no thread and no allocation, so a signal handler
/// may use it. Unlike `alarm`, it leaves the application's timers alone.
class SignalTimer {
 public:
  enum class Target : bool { process, this_thread };

  /// False if the system has no timer to give.
  bool start(int signal, std::chrono::nanoseconds delay, Target target);
  /// Each `start` needs one, even if the signal has come.
  void cancel();

  bool has_sent(const siginfo_t& info) const;

 private:
  int id_ = -1;
};

}  // namespace kp
