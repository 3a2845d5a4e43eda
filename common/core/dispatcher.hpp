#pragma once

#include <optional>

#include "base/settings.hpp"
#include "core/backlog.hpp"
#include "core/device_dispatcher.hpp"
#include "core/energy_meter.hpp"
#include "core/life_cycle.hpp"
#include "core/memory_dispatcher.hpp"
#include "core/reporting.hpp"
#include "core/saving/run_saver.hpp"
#include "core/section_dispatcher.hpp"
#include "core/span_dispatcher.hpp"

namespace kp {

/// One stream of events from Kokkos: the tools that it feeds, and the parts that serve them. It is
/// made at init or by the first event, and never destroyed.
class Dispatcher {
 public:
  /// There is no `startup` if an event came first.
  Dispatcher(ToolDefinition& entry, const std::optional<Startup>& startup);

  /// Lets events in.
  void publish();

  /// Whether events that come through `tool` count now. Only those through the first tool do: a
  /// foreign tool may drive the later ones as well, which would count each event twice.
  bool accepts(const ToolDefinition& tool) const { return has_entry(tool) && is_running(); }
  bool has_entry(const ToolDefinition& tool) const { return &tool == &entry_; }
  bool is_running() const { return life_cycle_.is_running(); }
  /// Whether the user has told kp to start no thread and catch no signal.
  bool is_passive() const { return is_passive_; }

  LifeCycle& life_cycle() { return life_cycle_; }
  RunSaver& saver() { return saver_; }
  Recorder& recorder() { return recorder_; }
  ThreadRegistry& threads() { return threads_; }
  Fencer& fencer() { return fencer_; }
  ToolChain& chain() { return chain_; }
  Accountant& accountant() { return accountant_; }
  SpanDispatcher& spans() { return spans_; }
  MemoryDispatcher& memory() { return memory_; }
  SectionDispatcher& sections() { return sections_; }
  DeviceDispatcher& devices() { return devices_; }
  Backlog& backlog() { return backlog_; }
  EnergyMeter& energy() { return energy_; }
  Reporting& reporting() { return reporting_; }
  Moment now(const ThreadState& thread) const { return {spans_.clock().now_ns(), thread.index}; }

  /// A light run's estimates are for the calls that the record has by then.
  void stop_devices() {
    backlog_.book();
    devices_.stop();
  }
  void declare_metadata(std::string_view key, std::string_view value);
  void take(const DualViewEvent& event);

 private:
  ToolChain& started_chain(const std::optional<Startup>& startup);
  void prepare_before_clock_starts();

  ToolDefinition& entry_;
  const bool is_passive_ = read_switch(setting::passive).value_or(false);
  LifeCycle life_cycle_{*this};
  RunSaver saver_{*this};
  Recorder recorder_;
  ThreadRegistry threads_{recorder_};
  Fencer fencer_{threads_, recorder_.repairs};
  ToolChain chain_;
  SourceDispatcher sources_{chain_.wants_details() && !is_passive_, recorder_};
  Accountant accountant_{chain_, is_passive_};
  EnergyMeter energy_{chain_, is_passive_};
  SpanDispatcher spans_;  ///< Starts the run's clock.
  MemoryDispatcher memory_{chain_, recorder_, accountant_, spans_.clock()};
  SectionDispatcher sections_{chain_, recorder_, spans_.clock(), life_cycle_};
  DeviceDispatcher devices_{chain_,      recorder_,      threads_,   fencer_,
                            accountant_, spans_.clock(), is_passive_};
  Backlog backlog_{entry_, spans_, memory_, devices_, accountant_};
  Reporting reporting_{*this};
};

}  // namespace kp
