#include "core/dispatcher.hpp"

#include <unistd.h>

#include <utility>

#include "base/held_up_thread.hpp"
#include "base/output_files.hpp"
#include "base/process_state.hpp"
#include "base/rank.hpp"
#include "base/settings.hpp"
#include "base/system/guarded_call.hpp"
#include "base/system/interrupted_code.hpp"
#include "base/system/system.hpp"
#include "core/merging/job_merge.hpp"
#include "core/saving/fatal_signals.hpp"
#include "kokkos/back_ends.hpp"
#include "kokkos/metadata.hpp"
#include "kp/output.hpp"

namespace kp {
namespace {

RunInfo describe_run(std::uint64_t ns_since_start) {
  const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
  RunInfo run;
  run.host = host_name();
  run.pid = getpid();
  run.rank = launcher_rank();
  run.job_ranks = launcher_ranks();
  run.command = command_line();
  run.started = now.count() - static_cast<double>(ns_since_start) * 1e-9;
  return run;
}

}  // namespace

Dispatcher::Dispatcher(ToolDefinition& entry, const std::optional<Startup>& startup)
    : entry_(entry),
      chain_(entry, startup ? startup->position : 0),
      spans_(started_chain(startup), recorder_, threads_, fencer_) {
  if (recorder_.detailed) run_ = describe_run(spans_.clock().now_ns());
  enrol_for_merge(chain_, [this](const LoadedTool& loaded) {
    if (devices_.is_running()) fencer_.wait_for_last_work();
    devices_.collect();
    return profile_for(loaded, snapshot(Gpus::idle));
  });
}

/// A foreign tool says which fences it wants as it starts, and must start before any event.
ToolChain& Dispatcher::started_chain(const std::optional<Startup>& startup) {
  recorder_.detailed = chain_.wants_details();
  prepare_before_clock_starts();
  if (startup) {
    start(*startup);
    return chain_;
  }
  for (LoadedTool& loaded : chain_.tools()) {
    if (loaded.foreign == nullptr) continue;
    loaded.call([&](Tool& tool) { tool.start({loaded.position, assumed_interface_version}); });
  }
  return chain_;
}

/// Each of these is slow the first time, by page faults or system calls. That time is not the
/// application's, and in a short run it would push small kernels under a report's threshold.
void Dispatcher::prepare_before_clock_starts() {
  threads_.this_thread();
  if (!is_passive_) reserve_heap_for_guarded_call();
  process_peak_kb();
  is_in_signal_handler();
}

void Dispatcher::publish() {
  output_folder();
  start_watcher();
  for (const LoadedTool& loaded : chain_.tools()) {
    if (loaded.definition != nullptr) loaded.definition->dispatcher = this;
  }
  entry_.dispatcher = this;  // It is not in the chain if it could not start.
}

void Dispatcher::add_runtime() {
  runtimes_.add();
  if (state_ == State::finished && !is_process_exiting()) resume();
}

void Dispatcher::remove_runtime() {
  if (!runtimes_.remove_caller()) return;
  finish();
  runtimes_.forget_fence_functions();
}

/// The record goes on, so the next reports hold all calls since the first start.
void Dispatcher::resume() {
  const NoCancellation no_cancellation;
  start_watcher();  // Before the lock, for which its old thread may be waiting.
  const std::lock_guard lock(finish_mutex_);
  if (state_ != State::finished) return;
  keep_written_files();
  chain_.resume();
  spans_.resume();
  memory_.resume();
  sections_.resume();
  close_spans_left_open();
  devices_.resume();
  finished_tools_ = 0;
  started_ = false;
  state_ = State::running;
}

/// The tools were told that these ended when the last copy of Kokkos did.
void Dispatcher::close_spans_left_open() {
  for (ThreadState* thread = threads_.newest(); thread != nullptr; thread = thread->older) {
    for (const OpenSpan& span : thread->spans.image(thread->writer == pthread_self()).open)
      thread->spans.post_end(span.id, span.assumed_end(finished_at_));
  }
}

void Dispatcher::start(const Startup& startup) {
  if (std::exchange(started_, true)) return;
  for (LoadedTool& loaded : chain_.tools()) {
    loaded.call([&](Tool& tool) { tool.start({loaded.position, startup.interface_version}); });
  }
}

void Dispatcher::declare_metadata(std::string_view key, std::string_view value) {
  if (key == default_device_key)
    devices_.notice(any_device_of(back_end_named(back_end_name(value))));
  if (recorder_.detailed) recorder_.annotations.add_metadata(key, value);
  chain_.call_all([&](Tool& tool) { tool.metadata(key, value); });
}

void Dispatcher::take(const DualViewEvent& event) {
  if (recorder_.detailed) recorder_.annotations.add(event);
  chain_.call_all([&](Tool& tool) { tool.dual_view(event); });
}

void Dispatcher::print_help(char* program) {
  printed_help_ = true;
  for (LoadedTool& loaded : chain_.tools()) {
    if (loaded.foreign != nullptr) {
      loaded.call([&](Tool& /*tool*/) { loaded.foreign->print_help(program); });
    } else if (loaded.definition != nullptr) {
      print('\n' + loaded.name + ": " + loaded.definition->summary + '\n' +
            settings_help(loaded.name));
    }
  }
  print("\nFor all kp tools:\n" + settings_help(""));
}

void Dispatcher::finish() {
  if (state_ == State::abandoned) return;
  const NoCancellation no_cancellation;
  give_way_to_fatal_signal();
  is_running() && is_in_signal_handler() ? finish_in_signal_handler() : finish_on_this_thread();
}

void Dispatcher::stop_device_timing() {
  if (!is_running() || !devices_.has_started()) return;
  if (!watcher_.is_running() || !is_in_signal_handler()) return devices_.stop();
  watcher_.run_and_wait(Watcher::LastTask::stop_devices);
}

void Dispatcher::finish_on_this_thread() {
  // A thread that exits meanwhile waits here, so that the reports are whole.
  const std::lock_guard lock(finish_mutex_);
  if (State running = State::running; !state_.compare_exchange_strong(running, State::finished))
    return;

  const bool is_exiting = is_process_exiting();
  if (!is_exiting && !is_background_work()) fencer_.wait_for_last_work();
  devices_.stop();
  spans_.stop();
  memory_.stop();
  sections_.stop_all();
  release_memory_if_large();
  Snapshot last = snapshot();
  last.run.finalized = !is_exiting;
  finished_at_ = last.end.ticks;
  for (const ThreadImage& thread : last.threads) {
    for (const OpenSpan& span : thread.open) spans_.report_unfinished(span, last.end.ticks);
  }
  last.repairs = recorder_.repairs.notes();  // Now with those spans.
  // Before the reports, since scripts expect the timer's line to come last.
  for (const RepairNote& repair : last.repairs) warn(repair.message);
  report(profiles_of(std::move(last), Reporter::Saving::never));
  if (!awaits_merge()) watcher_.stop();
}

Snapshot Dispatcher::snapshot(Gpus gpus) {
  Snapshot snapshot;
  snapshot.process_peak_kb = process_peak_kb();
  snapshot.memory = memory_.image();
  snapshot.annotations = sections_.annotations_so_far();
  for (ThreadState* thread = threads_.newest(); thread != nullptr; thread = thread->older) {
    const pthread_t owner = thread->writer;
    snapshot.threads.push_back(
        thread->spans.image(owner == pthread_self() || HeldUpThread::is(owner)));
  }
  snapshot.devices = devices_.image(gpus == Gpus::idle);
  snapshot.repairs = recorder_.repairs.notes();
  snapshot.end = spans_.clock().read();
  snapshot.detailed = recorder_.detailed;
  snapshot.run = run_;
  return snapshot;
}

Profile Dispatcher::profile_for(const LoadedTool& loaded, const Snapshot& snapshot) const {
  const auto [stage, with_device_times] = view_of(loaded);
  Profile profile = snapshot.profile(stage, with_device_times);
  profile.timing = spans_.timing_method(stage, with_device_times);
  devices_.add_notes_to(profile.repairs);
  return profile;
}

Dispatcher::Profiles Dispatcher::profiles_of(Snapshot&& snapshot, Reporter::Saving least) {
  const Snapshot taken = std::move(snapshot);
  Profiles profiles;
  for (LoadedTool& loaded : chain_.tools()) {
    if (loaded.reporter == nullptr || loaded.reporter->saving() < least ||
        profiles.count(view_of(loaded)) > 0)
      continue;
    try {
      profiles.emplace(view_of(loaded), profile_for(loaded, taken));
    } catch (...) {
      report_failure(loaded.name + " has nothing to report");  // The listeners must still finish.
    }
  }
  return profiles;
}

/// Else each step of reporting would add to the peak what the heap has kept of the last. This costs
/// the application some page faults, and takes the locks of its heaps.
void Dispatcher::release_memory_if_large() const {
  constexpr std::size_t many_paths = 20'000;
  if (recorder_.call_paths > many_paths && !watcher_.is_awaited()) release_free_memory();
}

void Dispatcher::report(const Profiles& profiles) {
  for (LoadedTool& loaded : chain_.tools()) {
    release_memory_if_large();
    if (!printed_help_ || loaded.foreign != nullptr) {
      loaded.call([&](Tool& tool) {
        const auto profile = profiles.find(view_of(loaded));
        if (loaded.reporter != nullptr && profile != profiles.end() &&
            !leave_to_merge(loaded, profile->second))
          loaded.reporter->report(profile->second);
        tool.finish();
      });
    }
    finished_tools_ += 1;
  }
}

}  // namespace kp
