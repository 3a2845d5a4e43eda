#pragma once

#include <atomic>

#include "base/reentrant_mutex.hpp"
#include "kp/abi.hpp"
#include "kp/events.hpp"

namespace kp {

class Dispatcher;

/// When the tools start and finish. Applications make that hard: events come before init, Kokkos is
/// finalized in a signal handler or never, the process forks, or holds several copies of Kokkos.
/// Each public function is one input to the state machine, which docs/architecture.md draws.
class LifeCycle {
 public:
  explicit LifeCycle(Dispatcher& dispatcher) : dispatcher_(dispatcher) {}

  /// Whether events count.
  bool is_running() const { return state_.load(std::memory_order_relaxed) < State::finished; }

  /// A copy of Kokkos starts. If the tools have finished, they resume, and `start` must follow.
  void add_kokkos();
  void add_fence_function(abi::FenceFunction function);
  /// A copy of Kokkos is finalized. The tools finish with the last.
  void remove_kokkos();

  void start(const Startup& startup);
  void print_help(char* program);
  /// Closes what is open, and lets each tool report. A signal handler may call it.
  void finish();
  /// As `finish`, but unsafe inside a signal handler unless the `Watcher` guards it.
  void finish_on_this_thread();
  /// Stops for good, without output and without taking a lock.
  void abandon();

 private:
  enum class State : std::uint8_t {
    awaiting_start,  ///< Events are recorded, but the tools have not been told that Kokkos started.
    started,
    showing_help,  ///< Kokkos is about to exit, and kp's tools have nothing to report.
    finished,      ///< From when the last reports begin, until another copy of Kokkos starts.
    abandoned,     ///< The child of a `fork`, or a signal handler could not finish the reports.
  };

  bool move(State from, State to) { return state_.compare_exchange_strong(from, to); }
  /// Returns the state that it found, which it leaves alone unless that is a running one.
  State move_if_running(State to);
  void finish_in_signal_handler();
  void resume();

  std::atomic<State> state_{State::awaiting_start};
  Dispatcher& dispatcher_;
  ReentrantMutex copies_mutex_;
  int kokkos_copies_ = 0;  ///< Each Python module or plug-in may have linked its own.
};

}  // namespace kp
