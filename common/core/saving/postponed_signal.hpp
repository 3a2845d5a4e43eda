#pragma once

#include <atomic>
#include <chrono>
#include <csignal>

#include "core/system/signal_timer.hpp"

namespace kp {

/// A signal that lands inside `malloc` leaves the heap locked or half changed for as long as its
/// handler runs, and then the run cannot be saved. But a request such as SIGTERM could as well have
/// come a moment later. So the handler returns, and a timer sends the signal again.
class PostponedSignal {
 public:
  /// For the handler. True if it is to return at once. Else `info` is that of the first arrival.
  bool postpone(siginfo_t& info, bool is_bad_moment) {
    const bool is_repeat = timer_.has_sent(info);
    if (!is_repeat && !is_bad_moment) return false;
    const Clock::time_point now = Clock::now();
    Clock::time_point give_up = give_up_at_;
    if (!is_repeat) {
      // One that comes while another is postponed merges with it, as pending signals do.
      if (now < give_up || !give_up_at_.compare_exchange_strong(give_up, now + longest_delay))
        return true;
      first_arrival_ = info;
      give_up = now + longest_delay;
    }
    info = first_arrival_;
    timer_.cancel();
    const auto target = was_sent_to_a_thread(info) ? SignalTimer::Target::this_thread
                                                   : SignalTimer::Target::process;
    if (is_bad_moment && now < give_up && timer_.start(info.si_signo, delay, target)) return true;
    give_up_at_ = Clock::time_point();
    return false;
  }

 private:
  using Clock = std::chrono::steady_clock;

  static constexpr std::chrono::microseconds delay{100};
  /// A long `memset` looks the same as `malloc`, and Open MPI sends SIGKILL after a second.
  static constexpr std::chrono::milliseconds longest_delay{250};

  static bool was_sent_to_a_thread([[maybe_unused]] const siginfo_t& info) {
#ifdef SI_TKILL
    return info.si_code == SI_TKILL;
#else
    return false;
#endif
  }

  SignalTimer timer_;
  siginfo_t first_arrival_{};
  std::atomic<Clock::time_point> give_up_at_{Clock::time_point()};
};

}  // namespace kp
