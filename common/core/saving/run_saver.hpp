#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <string_view>

#include "core/roles.hpp"
#include "core/saving/stall_watch.hpp"
#include "core/saving/watcher.hpp"

namespace kp {

class Dispatcher;

/// All ranks write their snapshots to one file system. To spare it, the interval doubles, and the
/// ranks of a large job take turns.
class SnapshotSchedule {
 public:
  /// There are none if `first_seconds` is 0.
  explicit SnapshotSchedule(double first_seconds, int rank = 0)
      : interval_(first_seconds), next_(first_seconds + delay_of(rank, first_seconds)) {}

  /// Whether a snapshot is due, `seconds` into the run. It then counts as taken.
  bool take_if_due(double seconds) {
    if (interval_ <= 0 || seconds < next_) return false;
    interval_ = std::max(interval_, std::min(2 * interval_, longest_interval));
    next_ = seconds + interval_;
    return true;
  }

 private:
  static constexpr double longest_interval = 1800;
  static constexpr int ranks_per_second = 1000;

  /// Snapshots of different moments are harder to compare, so the delay is no longer than the job's
  /// size needs, and always shorter than the first interval.
  static double delay_of(int rank, double first_seconds) {
    const int turn = rank / ranks_per_second;
    return first_seconds > 0 ? std::fmod(turn, first_seconds) : 0;
  }

  double interval_;
  double next_;
};

/// A job that crashes or runs out of time never finalizes Kokkos. So that it still leaves results,
/// this flushes the logs every second, takes snapshots on a schedule, and saves on a fatal signal.
/// The `Watcher` decides on which thread.
class RunSaver {
 public:
  explicit RunSaver(Dispatcher& dispatcher);

  /// Starts the watcher, if a tool has a use for it.
  void start();
  Watcher& watcher() { return watcher_; }

  /// For each kernel, region and allocation off the fast path. Signals are caught from the first
  /// of these, and not from init: Open MPI and others install no handler where they find one.
  void notice_work() {
    if (awaits_work_) take_first_work();
    if (watcher_.can_add_thread() && has_ever_had_threads()) watcher_.add_thread();
  }

  /// For an exit without `Kokkos::finalize`, while the GPU's runtime is still there.
  void save_device_records();

 private:
  [[gnu::noinline]] void take_first_work();
  bool has_logs() const;
  bool saves_on(Reporter::Saving occasion) const;
  void every_second();
  void save_snapshot();
  void save_for_signal(int signal, bool is_fatal);
  void flush_logs();

  Dispatcher& dispatcher_;
  Watcher watcher_;
  std::atomic<bool> awaits_work_{false};
  SnapshotSchedule schedule_{0};
  StallWatch stalls_;
  Reporter::Saving saved_on_schedule_ = Reporter::Saving::snapshots;
};

// In fatal_signals.cpp.

/// Puts a handler in front of the installed ones, once. It has each dispatcher save its run, and
/// then lets the signal go where it would have gone without kp.
void catch_fatal_signals();

/// Such as `SIGTERM`, for a signal that we catch.
std::string_view fatal_signal_name(int signal);

/// While one thread's fatal signal waits for the save, other threads run on and could exit with
/// status 0. This blocks the caller meanwhile, so that the signal is what ends the process.
void give_way_to_fatal_signal();

}  // namespace kp
