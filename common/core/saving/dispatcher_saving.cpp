// What a dispatcher does so that a run that dies leaves something behind.
#include <algorithm>

#include "base/process_state.hpp"
#include "base/rank.hpp"
#include "base/settings.hpp"
#include "base/system/file_io.hpp"
#include "base/system/interrupted_code.hpp"
#include "core/dispatcher.hpp"
#include "core/merging/job_merge.hpp"
#include "core/saving/fatal_signals.hpp"
#include "record/snapshot/open_work.hpp"

namespace kp {

using Saving = Reporter::Saving;

Watcher::Tasks Dispatcher::watcher_tasks() {
  return {[this] { every_second(); },
          [this](int signal, bool is_fatal) { save_for_signal(signal, is_fatal); },
          [this] { finish_on_this_thread(); }, [this] { devices_.stop(); }};
}

void Dispatcher::start_watcher() {
  if (is_passive_ || (!has_logs() && !has_reporter(Saving::never))) return;
  watcher_.start();
  if (has_reporter(Saving::snapshots) && is_running()) {
    constexpr double default_seconds = 60;
    snapshots_ = SnapshotSchedule(
        read_number(setting::snapshot_seconds, 0).value_or(default_seconds), launcher_rank());
  }
  awaits_other_threads_ = true;
  add_watcher_thread_if_needed();
  awaits_work_ = true;
}

/// A first extra thread makes glibc lock its heap. A signal handler that allocates or exits, which
/// many programs get away with, can then hang. So a process with one thread keeps it that way,
/// unless there is work for every second.
void Dispatcher::add_watcher_thread_if_needed() {
  const bool is_needed = has_logs() || has_reporter(Saving::snapshots) ||
                         KP_CAN_SAVE_INSIDE_HANDLER == 0 || has_ever_had_threads() ||
                         !has_only_one_thread();
  if (is_needed && awaits_other_threads_.exchange(false)) watcher_.add_thread();
}

void Dispatcher::take_first_work() {
  if (!awaits_work_.exchange(false)) return;
  add_watcher_thread_if_needed();  // MPI or a GPU's runtime may have started some by now.
  if ((has_logs() || has_reporter(Saving::signals)) &&
      read_switch(setting::catch_signals).value_or(true))
    catch_fatal_signals();
}

/// The signal may have landed inside `malloc`. Without a tool, or with upstream's, `exit` in a
/// handler needs no memory, so it must not come to harm from our reports.
void Dispatcher::finish_in_signal_handler() {
  const bool is_exiting = is_process_exiting();
  const bool may_move = watcher_may_finish();
  if (!is_exiting && !may_move) return finish_on_this_thread();
  if (!is_passive_) {
    flush_stdout();
    const auto where = may_move ? Watcher::Where::any_thread : Watcher::Where::this_thread;
    if (watcher_.run_and_wait(Watcher::LastTask::finish, where)) return;
  }
  state_ = State::abandoned;
  write_all(stderr, "kp: the reports could not be finished from a signal handler\n");
}

bool Dispatcher::has_logs() {
  return !chain_.listeners(topic::flushes, chain_.selectors().size()).empty();
}

bool Dispatcher::has_reporter(Saving least) {
  return std::any_of(chain_.tools().begin(), chain_.tools().end(), [&](const LoadedTool& loaded) {
    return loaded.reporter != nullptr && loaded.reporter->saving() >= least;
  });
}

/// Other tools, and the libraries behind them, may keep state for each of the application's
/// threads.
bool Dispatcher::watcher_may_finish() {
  return watcher_.is_running() &&
         std::all_of(chain_.tools().begin(), chain_.tools().end(), [](const LoadedTool& loaded) {
           return loaded.reporter != nullptr || loaded.only_selects ||
                  (loaded.tool->topics() & topic::flushes) != 0;
         });
}

void Dispatcher::every_second() {
  if (!is_running()) return;
  devices_.collect();
  flush_listeners();
  if (!snapshots_.take_if_due(static_cast<double>(spans_.clock().now_ns()) * 1e-9)) return;
  save(Interruption::snapshot, saved_in_snapshots_);
  release_memory_if_large();
}

void Dispatcher::save_for_signal(int signal, bool is_fatal) {
  // Reports that wait for `MPI_Finalize` are whole, and it may never come.
  if (finished_tools_ == chain_.tools().size())
    return is_fatal ? give_up_merge() : save_held_profiles();
  // If the run goes on, none of these files may stay behind the profile.
  saved_in_snapshots_ = Saving::signals;
  const auto save_and_flush = [&] {
    save(fatal_signal_name(signal), Saving::signals);
    flush_listeners();
  };
  save_and_flush();
  // The signal may have landed inside the GPU's driver, and asking for records would then block.
  if (!devices_.is_running()) return;
  is_fatal ? devices_.collect_for_good() : devices_.collect();
  save_and_flush();
}

void Dispatcher::save(std::string_view cause, Saving least) {
  if (!has_reporter(least) || finished_tools_ == chain_.tools().size()) return;
  Snapshot now = snapshot();
  now.run.finalized = false;
  const Interruption interruption{std::string(cause), open_work(now)};

  const std::lock_guard lock(finish_mutex_);
  if (finished_tools_ == chain_.tools().size()) return;
  Profiles profiles = profiles_of(std::move(now), least);
  for (auto& [view, profile] : profiles) {
    profile.complete = false;
    profile.interruption = interruption;
  }
  let_reporters_save(profiles, least);
}

void Dispatcher::let_reporters_save(const Profiles& profiles, Saving least) {
  // A signal can come in the middle of the final reports, and those that are written must stand.
  for (std::size_t index = finished_tools_; index < chain_.tools().size(); ++index) {
    const LoadedTool& loaded = chain_.tools()[index];
    if (loaded.reporter == nullptr || loaded.reporter->saving() < least || loaded.has_failed ||
        profiles.count(view_of(loaded)) == 0)
      continue;
    const Profile& profile = profiles.at(view_of(loaded));
    if (is_covered_by_merge(loaded, profile)) continue;
    release_memory_if_large();
    // Not through `call`: running out of memory now must not cost the report at the end.
    loaded.reporter->save(profile);
  }
}

void Dispatcher::flush_listeners() {
  for (LoadedTool& loaded : chain_.tools()) {
    if ((loaded.tool->topics() & topic::flushes) != 0)
      loaded.call([](Tool& tool) { tool.flush(); });
  }
}

}  // namespace kp
