#pragma once

#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <functional>

#include "core/system/system_threads.hpp"

namespace kp {

/// A dispatcher's own thread. It has a task for every second, and does the work of signal handlers,
/// which must not allocate or lock. They wait for it, but never past `deadline`: a crash may have
/// left it unable to go on. It takes none of the application's signals, and is never destroyed.
class Watcher {
 public:
  static constexpr std::chrono::seconds deadline{10};

  struct Tasks {
    std::function<void()> every_second;
    std::function<void(int signal, bool is_fatal)> save;
    std::function<void()> finish;
    std::function<void()> stop_devices;
  };

  void start(Tasks tasks);
  /// Does not wait for a task in progress.
  void stop();
  /// False in the child of a `fork`, too.
  bool is_running() const;

  /// Whether a signal handler waits for it, perhaps with a heap's lock held.
  bool is_awaited() const { return signal_to_save_ != 0 || last_task_ != 0; }

  /// Not for a signal handler.
  static bool is_this_thread();

  // For signal handlers.

  /// `is_fatal` says that the caller will never go back to what it was doing.
  void save_and_wait(int signal, bool is_fatal);
  enum class LastTask : std::uint8_t { finish = 1, stop_devices };
  /// For a task that ends the run, or a part of it. False if the deadline passed.
  bool run_and_wait(LastTask task);

 private:
  void run();
  void serve_handlers();
  /// Returns whether `request` was served.
  bool wait_for(const std::atomic<int>& request, bool lends_locks);

  Tasks tasks_;
  Semaphore wake_up_;
  pthread_t thread_{};
  std::atomic<pid_t> process_{0};  ///< In which the thread runs; 0 before and after.
  std::atomic<bool> must_stop_{false};
  std::atomic<bool> is_stuck_{false};  ///< It has missed a deadline, so nobody waits for another.
  /// Requests are not 0, and the thread clears each when it is served.
  std::atomic<int> signal_to_save_{0};
  std::atomic<bool> is_dying_{false};
  std::atomic<int> last_task_{0};
};

}  // namespace kp
