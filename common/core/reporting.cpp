#include "core/reporting.hpp"

#include <unistd.h>

#include <utility>

#include "base/output_files.hpp"
#include "base/process_state.hpp"
#include "base/rank.hpp"
#include "base/system/system.hpp"
#include "base/tags.hpp"
#include "base/text/format.hpp"
#include "core/dispatcher.hpp"
#include "core/merging/job_merge.hpp"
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

void add_tags(Annotations& annotations) {
  const std::string tags = read_text(setting::tags).value_or("");
  for (const std::string_view text : split(tags, tag_separator)) {
    if (const std::optional<Tag> tag = parse_tag(text)) {
      annotations.add_metadata(std::string(tag_prefix).append(tag->key), tag->value);
    } else if (!trimmed(text).empty()) {
      warn(formatted("{}: \"{}\" is left out, since it is not KEY=VALUE", setting::tags.variable,
                     text));
    }
  }
}

}  // namespace

Reporting::Reporting(Dispatcher& dispatcher) : dispatcher_(dispatcher), chain_(dispatcher.chain()) {
  if (dispatcher.recorder().detailed) {
    run_ = describe_run(dispatcher.spans().clock().now_ns());
    add_tags(dispatcher.recorder().annotations);
  }
  enrol_for_merge(chain_, [this](const LoadedTool& loaded) {
    if (dispatcher_.devices().is_running()) dispatcher_.fencer().wait_for_last_work();
    dispatcher_.devices().collect();
    return profile_for(loaded, snapshot(Gpus::idle));
  });
}

Snapshot Reporting::snapshot(Gpus gpus) {
  dispatcher_.threads().leave_fast_path();  // So that no new backlog builds up meanwhile.
  dispatcher_.backlog().book();
  Snapshot snapshot;
  snapshot.process_peak_kb = process_peak_kb();
  snapshot.memory = dispatcher_.memory().image();
  snapshot.annotations = dispatcher_.sections().annotations_so_far();
  ThreadState* const newest = dispatcher_.threads().newest();
  for (ThreadState* thread = newest; thread != nullptr; thread = thread->older) {
    const pthread_t owner = thread->writer;
    snapshot.threads.push_back(
        thread->spans.image(owner == pthread_self() || HeldUpThread::is(owner)));
  }
  snapshot.devices =
      dispatcher_.devices().image(gpus == Gpus::idle, dispatcher_.accountant().stay_so_far());
  snapshot.repairs = dispatcher_.recorder().repairs.notes();
  snapshot.end = dispatcher_.spans().clock().read();
  snapshot.accounts = dispatcher_.accountant().image(snapshot, newest);
  snapshot.detailed = dispatcher_.recorder().detailed;
  snapshot.metrics = dispatcher_.recorder().metrics;
  snapshot.run = run_;
  return snapshot;
}

Reporting::ProfileVariant Reporting::variant_of(const LoadedTool& loaded) const {
  return {loaded.selectors_before, dispatcher_.devices().serves(loaded)};
}

Profile Reporting::profile_for(const LoadedTool& loaded, const Snapshot& snapshot) const {
  const auto [selectors, with_device_times] = variant_of(loaded);
  Profile profile = snapshot.profile(selectors, with_device_times);
  profile.timing = dispatcher_.spans().timing_method(selectors, with_device_times);
  dispatcher_.devices().add_notes_to(profile.repairs);
  dispatcher_.energy().add_to(profile);
  return profile;
}

Reporting::Profiles Reporting::profiles_for(const std::function<bool(const LoadedTool&)>& is_due,
                                            Snapshot&& snapshot) {
  const Snapshot taken = std::move(snapshot);
  Profiles profiles;
  for (const LoadedTool& loaded : chain_.tools()) {
    if (!is_due(loaded) || profiles.count(variant_of(loaded)) > 0) continue;
    try {
      profiles.emplace(variant_of(loaded), profile_for(loaded, taken));
    } catch (...) {
      report_failure(loaded.name + " has nothing to report");  // The listeners must still finish.
    }
  }
  return profiles;
}

/// glibc keeps freed memory, so the peak RSS would grow with each report. `malloc_trim` costs the
/// application some page faults, and takes the locks of its heaps, which a signal handler may hold.
void Reporting::release_memory_if_large() const {
  constexpr std::size_t many_paths = 20'000;
  if (dispatcher_.recorder().call_paths > many_paths && !dispatcher_.saver().watcher().is_awaited())
    release_free_memory();
}

void Reporting::finish_tools(bool only_foreign) {
  release_memory_if_large();
  Snapshot last = snapshot();
  last.run.finalized = !is_process_exiting();
  finished_at_ = last.end.ticks;
  for (const ThreadImage& thread : last.threads) {
    for (const OpenSpan& span : thread.open)
      dispatcher_.spans().report_unfinished(span, last.end.ticks);
  }
  last.repairs = dispatcher_.recorder().repairs.notes();  // Now with those spans.
  // Before the reports, since scripts expect the timer's line to come last.
  for (const RepairNote& repair : last.repairs) warn(repair.message);
  const Profiles profiles = profiles_for(&LoadedTool::is_reporter, std::move(last));
  for (LoadedTool& loaded : chain_.tools()) {
    release_memory_if_large();
    if (!only_foreign || loaded.foreign != nullptr) {
      loaded.call([&](Tool& tool) {
        const auto profile = profiles.find(variant_of(loaded));
        if (loaded.is_reporter() && profile != profiles.end() &&
            !leave_to_merge(loaded, profile->second))
          loaded.reporter->report(profile->second);
        tool.finish();
      });
    }
    finished_tools_ += 1;
  }
}

void Reporting::resume() {
  keep_written_files();
  // The tools have been told that the spans which the last copy of Kokkos left open ended with it.
  for (ThreadState* thread = dispatcher_.threads().newest(); thread != nullptr;
       thread = thread->older) {
    for (const OpenSpan& span : thread->spans.image(thread->writer == pthread_self()).open)
      thread->spans.post_end(span.id, span.assumed_end(finished_at_));
  }
  finished_tools_ = 0;
}

void Reporting::save(const Describe& describe, Reporter::Saving occasion) {
  const auto is_due = [occasion](const LoadedTool& loaded) { return loaded.saves_on(occasion); };
  if (!chain_.has(is_due) || have_all_tools_finished()) return;
  Snapshot now = snapshot();
  now.run.finalized = false;
  const Interruption interruption = describe(now);

  const std::lock_guard lock(mutex_);
  if (have_all_tools_finished()) return;
  Profiles profiles = profiles_for(is_due, std::move(now));
  for (auto& [variant, profile] : profiles) {
    profile.complete = false;
    profile.interruption = interruption;
  }
  // A signal can come in the middle of the last reports, and those that are written must stand.
  for (std::size_t index = finished_tools_; index < chain_.tools().size(); ++index) {
    const LoadedTool& loaded = chain_.tools()[index];
    const auto profile = profiles.find(variant_of(loaded));
    if (!is_due(loaded) || loaded.has_failed || profile == profiles.end() ||
        is_covered_by_merge(loaded, profile->second))
      continue;
    release_memory_if_large();
    // Not through `call`: running out of memory now must not cost the report at the end.
    loaded.reporter->save(profile->second);
  }
}

}  // namespace kp
