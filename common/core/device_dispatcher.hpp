#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/device_monitor.hpp"
#include "core/threads.hpp"
#include "core/tool_chain.hpp"
#include "record/device_ledger.hpp"

namespace kp {

/// Has the GPU time its own work, if a tool wants that: opens the module, notes which span each
/// launch comes from, and takes the records to the ledger and the listeners.
class DeviceDispatcher final : DeviceSink {
 public:
  DeviceDispatcher(ToolChain& chain, Recorder& recorder, ThreadRegistry& threads,
                   const Clock& clock)
      : chain_(chain), recorder_(recorder), threads_(threads), clock_(clock), ledger_(recorder) {}

  /// Once, before the first kernel of that back end. Returns whether it times them; if not, and a
  /// tool wanted that, it has said why. `fences` is the user's choice, if there is one.
  bool start(std::uint32_t back_end, std::optional<bool> fences);
  bool has_started() const { return monitor_ != nullptr; }
  bool is_running() const { return has_started() && !has_stopped_; }
  /// Whether the tool is to be given the GPU's times.
  bool serves(const LoadedTool& loaded) const { return has_started() && is_wanted_by(loaded); }
  /// For the profile, if GPU timing was wanted and not to be had, or failed in mid-run.
  std::optional<RepairNote> fallback_note() const;

  /// Takes in the records that are ready.
  void collect();
  /// Takes in the last ones, and closes the ledger.
  void stop();

  /// For a process that is about to die: takes in all records, at the price of unfinished ones.
  void collect_for_good();

  DeviceLedger::Image image(bool gpus_are_idle);

 private:
  struct Launch {
    std::uint64_t id = 0;
    LaunchOrigin origin;
  };

  void launching(std::uint64_t launch) noexcept override;
  std::uint64_t now_ns() const noexcept override { return clock_.now_ns(); }
  void finished(std::vector<DeviceRecord>& records) noexcept override;
  void dropped(std::uint64_t records) noexcept override;
  void failed(std::string_view error, std::string_view details) noexcept override;

  bool is_wanted_by(const LoadedTool& loaded) const;
  void fall_back(const std::string& cause);
  void enter_launches();

  ToolChain& chain_;
  Recorder& recorder_;
  ThreadRegistry& threads_;
  const Clock& clock_;
  std::optional<bool> fences_;
  std::vector<LoadedTool*> listeners_;
  RepairNote fallback_;
  SingleWriterAtomic<bool> has_fallen_back_;
  SingleWriterAtomic<DeviceMonitor*> monitor_;
  std::atomic<bool> has_stopped_{false};
  std::atomic<bool> has_failed_{false};

  /// The application's threads take only this lock, which no one holds for long.
  ReentrantMutex launches_mutex_;
  std::vector<Launch> launches_;
  ReentrantMutex ledger_mutex_;
  std::vector<Launch> launches_being_entered_;
  DeviceLedger ledger_;
};

}  // namespace kp
