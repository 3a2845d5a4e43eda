#pragma once

#include <atomic>
#include <optional>

#include "core/device_dispatcher.hpp"
#include "core/memory_dispatcher.hpp"
#include "core/section_dispatcher.hpp"
#include "core/span_dispatcher.hpp"
#include "record/reentrant_mutex.hpp"
#include "record/snapshot.hpp"

namespace kp {

/// One stream of events from Kokkos, the tools that it feeds, and their life cycle. It is made at
/// init or by the first event, finishes once, and is never destroyed.
class Dispatcher {
 public:
  Dispatcher(ToolDefinition& entry, const std::optional<Startup>& startup);

  /// Lets events in.
  void publish();

  /// Whether events that come through `tool` count now. Only those through the first tool do: a
  /// foreign tool may drive the later ones as well, which would count each event twice.
  bool accepts(const ToolDefinition& tool) const { return &tool == &entry_ && is_running(); }
  bool is_running() const { return state_.load(std::memory_order_relaxed) == State::running; }

  ThreadRegistry& threads() { return threads_; }
  Fencer& fencer() { return fencer_; }
  SpanDispatcher& spans() { return spans_; }
  MemoryDispatcher& memory() { return memory_; }
  SectionDispatcher& sections() { return sections_; }
  DeviceDispatcher& devices() { return devices_; }
  ToolChain& chain() { return chain_; }
  Moment now(const ThreadState& thread) const { return {spans_.clock().now_ns(), thread.index}; }

  void declare_metadata(std::string_view key, std::string_view value);
  void take(const DualViewEvent& event);

  /// For an init that comes after the first event. Does nothing the second time.
  void start(const Startup& startup);
  /// Kokkos exits after this, so no tool of ours reports.
  void print_help(char* program);
  /// Closes what is open, and lets each tool report. Does nothing the second time.
  void finish();
  /// Stops for good, without output and without taking a lock: for the child of a `fork`.
  void abandon() {
    state_ = State::abandoned;
    threads_.abandon();
  }

  Dispatcher* older() const { return older_; }
  void set_older(Dispatcher* older) { older_ = older; }

 private:
  enum class State : std::uint8_t { running, finished, abandoned };

  ToolChain& started_chain(const std::optional<Startup>& startup);
  Snapshot snapshot();
  void report(const Snapshot& snapshot);

  ToolDefinition& entry_;
  std::atomic<State> state_{State::running};
  Dispatcher* older_ = nullptr;
  bool started_ = false;
  bool printed_help_ = false;
  ReentrantMutex finish_mutex_;

  Recorder recorder_;
  ThreadRegistry threads_{recorder_};
  Fencer fencer_{threads_, recorder_.repairs,
                 [this](std::uint32_t back_end, std::optional<bool> fences) {
                   return devices_.start(back_end, fences);
                 }};
  ToolChain chain_;
  SpanDispatcher spans_;
  MemoryDispatcher memory_{chain_, recorder_, spans_.clock()};
  SectionDispatcher sections_{chain_, recorder_, spans_.clock()};
  DeviceDispatcher devices_{chain_, recorder_, threads_, spans_.clock()};
};

}  // namespace kp
