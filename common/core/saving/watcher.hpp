#pragma once

#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <functional>

#include "base/system/system_threads.hpp"

namespace kp {

/// Saving a run allocates and takes locks, which a signal handler must not. The watcher does that
/// work for the handlers, and runs a task every second. It is never destroyed.
///
/// If it has a thread, the work is done there, on a heap of its own. The handlers wait, but never
/// past `deadline`: a crash may have left that thread unable to go on. It takes none of the
/// application's signals. Without a thread, a handler does the work itself under `call_guarded`,
/// and nothing runs every second.
class Watcher {
 public:
  static constexpr std::chrono::seconds deadline{10};

  struct Tasks {
    std::function<void()> as_thread_starts;
    std::function<void()> every_second;
    std::function<void(int signal, bool is_fatal)> save;
    std::function<void()> finish;
    std::function<void()> stop_devices;
  };

  explicit Watcher(Tasks tasks) : tasks_(std::move(tasks)) {}

  /// After `stop`, this first waits for the old thread to end.
  void start();
  bool can_add_thread() const { return state_ == State::without_thread; }
  /// Does nothing unless it can. There is one try.
  void add_thread();
  /// Does not wait for a task in progress.
  void stop();
  /// Both are false in the child of a `fork`, too.
  bool is_running() const;
  bool has_thread() const { return is_running() && state_ >= State::with_thread; }
  bool is_this_thread() const { return has_thread() && pthread_self() == thread_; }

  /// Whether a signal handler waits for the watcher, perhaps with a heap's lock held.
  bool is_awaited() const { return signal_to_save_ != 0 || last_task_ != 0; }

  // For signal handlers.

  /// `is_fatal` says that the caller will never go back to what it was doing.
  void save_and_wait(int signal, bool is_fatal);
  enum class LastTask : std::uint8_t { finish = 1, stop_devices };
  enum class Where : std::uint8_t { any_thread, this_thread };
  /// For a task that ends the run, or a part of it. False if it crashed, or the deadline passed.
  bool run_and_wait(LastTask task, Where where = Where::any_thread);

 private:
  /// `start` leaves `off`. `stop` returns there, by way of `stopping` if a thread must end first.
  enum class State : std::uint8_t {
    off,
    without_thread,
    denied_thread,
    adding_thread,
    with_thread,
    stopping
  };

  bool move(State from, State to) { return state_.compare_exchange_strong(from, to); }
  void run();
  void serve_handlers();
  void serve(LastTask task) const;
  void run_here(const std::function<void()>& work);
  /// Returns whether `request` was served.
  bool ask_and_wait(std::atomic<int>& request, int value, bool lends_locks);

  const Tasks tasks_;
  Semaphore wake_up_;
  std::atomic<State> state_{State::off};
  std::atomic<pthread_t> thread_{};
  std::atomic<pid_t> process_{0};      ///< The process that started it.
  std::atomic<bool> is_stuck_{false};  ///< It has missed a deadline, so nobody waits for another.
  /// Requests are not 0, and each is cleared when it is served.
  std::atomic<int> signal_to_save_{0};
  std::atomic<bool> is_dying_{false};
  std::atomic<int> last_task_{0};
};

}  // namespace kp
