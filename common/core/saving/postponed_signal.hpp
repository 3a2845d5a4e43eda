#pragma once

#include <atomic>
#include <chrono>
#include <csignal>
#include <optional>

#include "base/system/signal_timer.hpp"

namespace kp {

/// A signal that lands inside `malloc` leaves the heap locked or half changed for as long as its
/// handler runs, and then the run cannot be saved. But a request such as SIGTERM could as well have
/// come a moment later. So the handler returns, and a timer sends the signal again.
class PostponedSignal {
 public:
  using Clock = std::chrono::steady_clock;

  /// For the handler, which is to return at once if there is no result. Else the result and `info`
  /// are those of the signal's first arrival.
  std::optional<Clock::time_point> admit(siginfo_t& info, bool should_wait) {
    const Clock::time_point now = Clock::now();
    Clock::time_point arrival = arrival_;
    if (!timer_.has_sent(info)) {
      if (!should_wait) return now;
      // One that comes while another is postponed merges with it, as pending signals do.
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

}  // namespace kp
