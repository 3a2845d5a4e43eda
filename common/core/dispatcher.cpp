#include "core/dispatcher.hpp"

#include <unistd.h>

#include <map>
#include <utility>

#include "core/job_merge.hpp"
#include "core/rank.hpp"
#include "core/settings.hpp"
#include "core/system.hpp"
#include "core/tools_state.hpp"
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
  run.finalized = !ToolsState::instance().is_exiting();
  return run;
}

}  // namespace

Dispatcher::Dispatcher(ToolDefinition& entry, const std::optional<Startup>& startup)
    : entry_(entry),
      chain_(entry, startup ? startup->position : 0),
      spans_(started_chain(startup), recorder_, threads_, fencer_) {
  enrol_for_merge(chain_, [this](const LoadedTool& loaded) {
    fencer_.wait_for_last_work();
    devices_.collect();
    Snapshot so_far = snapshot();
    so_far.repairs = recorder_.repairs.notes();
    if (const auto note = devices_.fallback_note()) so_far.repairs.push_back(*note);
    Profile profile = so_far.profile(loaded.stage, devices_.serves(loaded));
    profile.timing = spans_.timing_method(loaded.stage, devices_.serves(loaded));
    return profile;
  });
}

/// A foreign tool says which fences it wants as it starts, and must start before any event.
ToolChain& Dispatcher::started_chain(const std::optional<Startup>& startup) {
  recorder_.detailed = chain_.wants_details();
  if (startup) {
    start(*startup);
    return chain_;
  }
  constexpr std::uint64_t version_of_kokkos_4_0 = 20211015;
  for (LoadedTool& loaded : chain_.tools()) {
    if (loaded.foreign == nullptr) continue;
    loaded.call([&](Tool& tool) { tool.start({loaded.position, version_of_kokkos_4_0}); });
  }
  return chain_;
}

void Dispatcher::publish() {
  for (const LoadedTool& loaded : chain_.tools()) {
    if (loaded.definition != nullptr) loaded.definition->dispatcher = this;
  }
  entry_.dispatcher = this;  // It is not in the chain if it could not start.
}

void Dispatcher::start(const Startup& startup) {
  if (std::exchange(started_, true)) return;
  for (LoadedTool& loaded : chain_.tools()) {
    loaded.call([&](Tool& tool) { tool.start({loaded.position, startup.interface_version}); });
  }
}

void Dispatcher::declare_metadata(std::string_view key, std::string_view value) {
  if (key == "Default Device") fencer_.notice_default_device(value);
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
  // A thread that exits meanwhile waits here, so that the reports are whole.
  const std::lock_guard lock(finish_mutex_);
  if (state_.exchange(State::finished) != State::running) return;

  if (!ToolsState::instance().is_exiting()) fencer_.wait_for_last_work();
  devices_.stop();
  memory_.stop();
  sections_.stop_all();
  Snapshot last = snapshot();
  for (const ThreadImage& thread : last.threads) {
    for (const OpenSpan& span : thread.open) spans_.report_unfinished(span, last.end.ticks);
  }
  // Before the reports, since scripts expect the timer's line to come last.
  last.repairs = recorder_.repairs.notes();
  for (const RepairNote& repair : last.repairs) warn(repair.message);
  if (const auto note = devices_.fallback_note()) last.repairs.push_back(*note);
  report(last);
}

Snapshot Dispatcher::snapshot() {
  Snapshot snapshot;
  snapshot.process_peak_kb = process_peak_kb();
  snapshot.memory = memory_.image();
  snapshot.annotations = recorder_.annotations.image();
  for (ThreadState* thread = threads_.newest(); thread != nullptr; thread = thread->older) {
    snapshot.threads.push_back(thread->spans.image(thread == ToolsState::this_thread().state));
  }
  snapshot.devices = devices_.image();
  snapshot.end = spans_.clock().read();
  snapshot.detailed = recorder_.detailed;
  if (snapshot.detailed) snapshot.run = describe_run(snapshot.end.ns);
  return snapshot;
}

void Dispatcher::report(const Snapshot& snapshot) {
  std::map<std::pair<std::uint8_t, bool>, Profile> profiles;
  for (LoadedTool& loaded : chain_.tools()) {
    if (printed_help_ && loaded.foreign == nullptr) continue;
    loaded.call([&](Tool& tool) {
      if (loaded.reporter != nullptr) {
        const std::pair key{loaded.stage, devices_.serves(loaded)};
        if (profiles.count(key) == 0) {
          Profile& profile = profiles[key] = snapshot.profile(key.first, key.second);
          profile.timing = spans_.timing_method(key.first, key.second);
        }
        if (!leave_to_merge(loaded, profiles.at(key))) loaded.reporter->report(profiles.at(key));
      }
      tool.finish();
    });
  }
}

}  // namespace kp
