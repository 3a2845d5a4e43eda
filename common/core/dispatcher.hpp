#pragma once

#include <atomic>
#include <map>
#include <optional>

#include "base/reentrant_mutex.hpp"
#include "base/settings.hpp"
#include "core/device_dispatcher.hpp"
#include "core/memory_dispatcher.hpp"
#include "core/runtimes.hpp"
#include "core/saving/snapshot_schedule.hpp"
#include "core/saving/watcher.hpp"
#include "core/section_dispatcher.hpp"
#include "core/span_dispatcher.hpp"
#include "record/snapshot/snapshot.hpp"

namespace kp {

/// One stream of events from Kokkos, the tools that it feeds, and their life cycle. It is made at
/// init or by the first event, and never destroyed. It finishes when the last copy of Kokkos ends,
/// and resumes if another starts after that.
class Dispatcher {
 public:
  Dispatcher(ToolDefinition& entry, const std::optional<Startup>& startup);

  /// Lets events in, and starts the watcher if a tool has a use for it.
  void publish();

  /// For each kernel, region and allocation off the usual path. Signals are caught from the first
  /// on, and not from init: Open MPI and others install no handler where they find one.
  void notice_work() {
    if (awaits_work_) take_first_work();
    if (awaits_other_threads_ && has_ever_had_threads()) add_watcher_thread_if_needed();
  }
  bool awaits_work() const { return awaits_work_; }

  /// Whether events that come through `tool` count now. Only those through the first tool do: a
  /// foreign tool may drive the later ones as well, which would count each event twice.
  bool accepts(const ToolDefinition& tool) const { return has_entry(tool) && is_running(); }
  bool has_entry(const ToolDefinition& tool) const { return &tool == &entry_; }
  bool is_running() const { return state_.load(std::memory_order_relaxed) == State::running; }

  ThreadRegistry& threads() { return threads_; }
  Fencer& fencer() { return fencer_; }
  SpanDispatcher& spans() { return spans_; }
  MemoryDispatcher& memory() { return memory_; }
  SectionDispatcher& sections() { return sections_; }
  DeviceDispatcher& devices() { return devices_; }
  ToolChain& chain() { return chain_; }
  Watcher& watcher() { return watcher_; }
  Moment now(const ThreadState& thread) const { return {spans_.clock().now_ns(), thread.index}; }

  void declare_metadata(std::string_view key, std::string_view value);
  void take(const DualViewEvent& event);

  /// A copy of Kokkos starts, provides its fence function, or ends.
  void add_runtime();
  void add_fence_function(abi::FenceFunction function) { runtimes_.add_fence_function(function); }
  void remove_runtime();

  /// Does nothing if the tools have started since they last finished.
  void start(const Startup& startup);
  /// Kokkos exits after this, so no tool of ours reports.
  void print_help(char* program);
  /// Closes what is open, and lets each tool report. Does nothing unless it is running.
  void finish();
  /// For an exit without `Kokkos::finalize`, while the GPU's runtime is still there.
  void stop_device_timing();
  /// Stops for good, without output and without taking a lock: for the child of a `fork`.
  void abandon() {
    state_ = State::abandoned;
    threads_.abandon();
  }

 private:
  enum class State : std::uint8_t { running, finished, abandoned };
  enum class Gpus : std::uint8_t { may_be_busy, idle };

  ToolChain& started_chain(const std::optional<Startup>& startup);
  void prepare_before_clock_starts();
  Snapshot snapshot(Gpus gpus = Gpus::may_be_busy);
  /// What tells reporters' profiles apart: their stage, and whether they have the GPU's times.
  using View = std::pair<std::uint8_t, bool>;
  View view_of(const LoadedTool& loaded) const { return {loaded.stage, devices_.serves(loaded)}; }
  Profile profile_for(const LoadedTool& loaded, const Snapshot& snapshot) const;
  using Profiles = std::map<View, Profile>;
  /// For the reporters that save at least that often. It frees the snapshot.
  Profiles profiles_of(Snapshot&& snapshot, Reporter::Saving least);
  void release_memory_if_large() const;
  void finish_on_this_thread();
  void resume();
  void close_spans_left_open();
  void report(const Profiles& profiles);

  // In dispatcher_saving.cpp.
  Watcher::Tasks watcher_tasks();
  void start_watcher();
  [[gnu::noinline]] void add_watcher_thread_if_needed();
  [[gnu::noinline]] void take_first_work();
  void finish_in_signal_handler();
  bool has_logs();
  bool has_reporter(Reporter::Saving least);
  bool watcher_may_finish();
  void every_second();
  void save_for_signal(int signal, bool is_fatal);
  void save(std::string_view cause, Reporter::Saving least);
  void let_reporters_save(const Profiles& profiles, Reporter::Saving least);
  void flush_listeners();

  ToolDefinition& entry_;
  std::atomic<State> state_{State::running};
  bool started_ = false;
  bool printed_help_ = false;
  const bool is_passive_ = read_switch(setting::passive).value_or(false);
  Runtimes runtimes_;
  RunInfo run_;  ///< Read once, since the watcher must keep away from the environment.
  /// Held while reporters write. The watcher never waits for another lock with it, since the holder
  /// of that one may be finishing from a signal handler.
  ReentrantMutex finish_mutex_;
  SingleWriterAtomic<std::size_t> finished_tools_;  ///< Counted from the start of the chain.
  Ticks finished_at_ = 0;

  Watcher watcher_{watcher_tasks()};
  SnapshotSchedule snapshots_{0};
  Reporter::Saving saved_in_snapshots_ = Reporter::Saving::snapshots;
  std::atomic<bool> awaits_work_{false};
  std::atomic<bool> awaits_other_threads_{
      false};  ///< The watcher has no thread until there are some.

  Recorder recorder_;
  ThreadRegistry threads_{recorder_};
  Fencer fencer_{runtimes_, threads_, recorder_.repairs};
  ToolChain chain_;
  SpanDispatcher spans_;
  MemoryDispatcher memory_{chain_, recorder_, spans_.clock()};
  SectionDispatcher sections_{chain_, recorder_, spans_.clock()};
  DeviceDispatcher devices_{chain_, recorder_, threads_, fencer_, spans_.clock(), is_passive_};
};

}  // namespace kp
