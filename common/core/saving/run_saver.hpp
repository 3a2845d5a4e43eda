#pragma once

#include <atomic>

#include "core/roles.hpp"
#include "core/saving/snapshot_schedule.hpp"
#include "core/saving/watcher.hpp"

namespace kp {

class Dispatcher;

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
  bool awaits_work() const { return awaits_work_; }

  /// For an exit without `Kokkos::finalize`, while the GPU's runtime is still there.
  void save_device_records();

 private:
  [[gnu::noinline]] void take_first_work();
  bool has_logs() const;
  bool saves_on(Reporter::Saving occasion) const;
  void every_second();
  void save_for_signal(int signal, bool is_fatal);
  void flush_logs();

  Dispatcher& dispatcher_;
  Watcher watcher_;
  std::atomic<bool> awaits_work_{false};
  SnapshotSchedule schedule_{0};
  Reporter::Saving saved_on_schedule_ = Reporter::Saving::snapshots;
};

}  // namespace kp
