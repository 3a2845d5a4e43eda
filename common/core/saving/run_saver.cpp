#include "core/saving/run_saver.hpp"

#include "base/rank.hpp"
#include "base/settings.hpp"
#include "base/system/in_handler.hpp"
#include "core/dispatcher.hpp"
#include "core/merging/job_merge.hpp"
#include "kp/output.hpp"

namespace kp {

using Saving = Reporter::Saving;

RunSaver::RunSaver(Dispatcher& dispatcher)
    : dispatcher_(dispatcher),
      watcher_({[this] { dispatcher_.energy().read(); }, [this] { every_second(); },
                [this](int signal, bool is_fatal) { save_for_signal(signal, is_fatal); },
                [this] { dispatcher_.life_cycle().finish_on_this_thread(); },
                [this] { dispatcher_.stop_devices(); }}) {}

bool RunSaver::has_logs() const { return dispatcher_.chain().has(&LoadedTool::takes_flushes); }

bool RunSaver::saves_on(Saving occasion) const {
  return dispatcher_.chain().has(
      [=](const LoadedTool& loaded) { return loaded.saves_on(occasion); });
}

void RunSaver::start() {
  const bool has_any_reporter = dispatcher_.chain().has(&LoadedTool::is_reporter);
  if (dispatcher_.is_passive() || (!has_logs() && !has_any_reporter)) return;
  watcher_.start();
  if (saves_on(Saving::snapshots) &&
      dispatcher_.is_running()) {  // A resumed run keeps its schedule.
    constexpr double default_seconds = 60;
    schedule_ = SnapshotSchedule(
        read_number(setting::snapshot_seconds, 0).value_or(default_seconds), launcher_rank());
    stalls_ = StallWatch(read_number(setting::stall_seconds, 0).value_or(0));
  }
  // A first extra thread makes glibc lock its heap. A signal handler that allocates or exits, which
  // many programs get away with, can then hang. So a process with one thread keeps it that way,
  // unless there is work for every second.
  if (has_logs() || saves_on(Saving::snapshots) || KP_CAN_SAVE_INSIDE_HANDLER == 0 ||
      may_have_threads())
    watcher_.add_thread();
  awaits_work_ = true;
}

void RunSaver::take_first_work() {
  if (!awaits_work_.exchange(false)) return;
  if (may_have_threads()) watcher_.add_thread();  // MPI or a GPU's runtime may have started some.
  if ((has_logs() || saves_on(Saving::signals)) &&
      read_switch(setting::catch_signals).value_or(true))
    catch_fatal_signals();
}

void RunSaver::every_second() {
  if (!dispatcher_.is_running()) return;
  dispatcher_.energy().read();
  dispatcher_.devices().collect();
  dispatcher_.backlog().book();
  dispatcher_.accountant().collect_samples();
  flush_logs();
  const double now = seconds_of(dispatcher_.spans().clock().now_ns());
  const StallWatch::Change change =
      stalls_.look(now, dispatcher_.threads().newest(), dispatcher_.devices().records_so_far());
  // After a stall has ended, its snapshot must not go on saying that the job hangs.
  if (schedule_.take_if_due(now) || change != StallWatch::Change::none) save_snapshot();
  if (change != StallWatch::Change::stalled) return;
  for (const std::string& line : stalls_.message_lines(dispatcher_.reporting().snapshot()))
    warn(line);
}

void RunSaver::save_snapshot() {
  const auto describe = [this](const Snapshot& now) -> Interruption {
    if (stalls_.is_stalled()) return {std::string(Interruption::stall), stalls_.open_work(now)};
    return {std::string(Interruption::snapshot), now.open_work()};
  };
  dispatcher_.reporting().save(describe, saved_on_schedule_);
  dispatcher_.reporting().release_memory_if_large();
}

void RunSaver::save_for_signal(int signal, bool is_fatal) {
  // Reports that wait for `MPI_Finalize` are whole, and it may never come.
  if (dispatcher_.reporting().have_all_tools_finished())
    return is_fatal ? give_up_merge() : save_held_profiles();
  // If the run survives the signal, the files saved now must keep up with the profile's snapshots.
  saved_on_schedule_ = Saving::signals;
  const auto save_and_flush = [&] {
    dispatcher_.reporting().save(fatal_signal_name(signal), Saving::signals);
    flush_logs();
  };
  save_and_flush();
  // The signal may have landed inside the GPU's driver, and asking for records would then block.
  DeviceDispatcher& devices = dispatcher_.devices();
  if (!devices.is_running()) return;
  is_fatal ? devices.collect_for_good() : devices.collect();
  save_and_flush();
}

void RunSaver::save_device_records() {
  if (!dispatcher_.is_running() || !dispatcher_.devices().has_started()) return;
  if (!watcher_.is_running() || !is_in_signal_handler()) return dispatcher_.stop_devices();
  watcher_.run_and_wait(Watcher::LastTask::stop_devices);
}

void RunSaver::flush_logs() {
  for (LoadedTool& loaded : dispatcher_.chain().tools()) {
    if (loaded.takes_flushes()) loaded.call([](Tool& tool) { tool.flush(); });
  }
}

}  // namespace kp
