#pragma once

#include <string>
#include <vector>

#include "core/accountant.hpp"
#include "core/burst_schedule.hpp"
#include "core/device_monitor.hpp"
#include "core/fencer.hpp"
#include "core/threads.hpp"
#include "core/tool_chain.hpp"
#include "record/burst_ledger.hpp"

namespace kp {

/// Chooses how each back end's kernels are timed. If a tool wants the GPU's own times, it opens the
/// back end's module, notes which span each launch comes from, and takes the GPU's records to the
/// ledger and the listeners. Only the first asynchronous back end can be timed that way.
class DeviceDispatcher final : DeviceSink {
 public:
  /// Vendors' libraries start threads, so if kp `is_passive` no module is opened.
  DeviceDispatcher(ToolChain& chain, Recorder& recorder, ThreadRegistry& threads, Fencer& fencer,
                   Accountant& accountant, const Clock& clock, bool is_passive)
      : chain_(chain),
        recorder_(recorder),
        threads_(threads),
        fencer_(fencer),
        accountant_(accountant),
        clock_(clock),
        is_passive_(is_passive) {}

  /// Before a kernel or fence on `device` begins.
  void notice(std::uint32_t device) {
    if (!fencer_.knows(device)) choose_timing(device);
  }
  bool has_started() const { return monitor_ != nullptr; }
  bool is_running() const { return has_started() && !has_stopped_; }
  /// Unlike `is_running`, false between the bursts of a light run.
  bool is_recording() const { return is_running() && !is_paused_; }
  /// Whether the tool is to be given the GPU's times.
  bool serves(const LoadedTool& loaded) const { return has_started() && is_wanted_by(loaded); }
  /// For the profile: why the GPU's times are missing for all or part of the run. Takes no lock.
  void add_notes_to(std::vector<RepairNote>& notes) const;

  /// Each back end raises a global fence in turn, which doubles what fences cost a light run.
  /// With one thread, a host back end has nothing to wait for, and the GPU's part counts the call.
  bool skips_host_fences_of(const ThreadState& thread) const {
    return skips_host_fences_ && KP_LIKELY(threads_.newest() == &thread && thread.older == nullptr);
  }
  std::uint32_t timed_back_end() const { return fencer_.timed_back_end(); }
  /// Whether the thread is alone in a light run, and its events concern no burst for now.
  bool is_between_bursts_for(const ThreadState& thread) const {
    return skips_host_fences_of(thread) && is_running() && is_paused_ && ignores_waits(thread);
  }
  /// Whether the next two have nothing to do, so that a fence or copy may take the fast path.
  bool ignores_waits(const ThreadState& thread) const {
    return KP_LIKELY(thread.account.checkpoint_ns < switch_due_ns_) &&
           KP_LIKELY(thread_to_switch_.load(std::memory_order_relaxed) != &thread);
  }
  /// As a fence begins, and after a fence or copy has ended. There, a burst may begin or end.
  /// The thread's last checkpoint is some milliseconds old, and cheaper to read than the clock.
  void see_fence(ThreadState& thread, std::uint32_t device) {
    if (thread.account.checkpoint_ns >= switch_due_ns_) see_fence_slow(thread, device);
  }
  void after_wait(ThreadState& thread) {
    if (thread_to_switch_.load(std::memory_order_relaxed) == &thread) switch_burst(thread);
  }

  std::uint64_t records_so_far() const { return records_so_far_; }

  /// Takes in the records that are ready.
  void collect();
  /// For a process that is about to die: takes in all records, at the price of unfinished ones.
  void collect_for_good();
  /// Takes in the last records, and closes the ledger.
  void stop();
  /// A monitor that has let go of the GPUs cannot start again, so this turns to fences.
  void resume();

  /// From the thread that started Kokkos.
  void add_stay(HostStay stay);
  DeviceLedger::Image image(bool gpus_are_idle, const std::optional<HostStay>& unfinished);

 private:
  struct Launch {
    std::uint64_t id = 0;
    LaunchOrigin origin;
  };

  void launching(std::uint64_t launch) noexcept override;
  void allocated(std::uint64_t ns) noexcept override;
  std::uint64_t now_ns() const noexcept override { return clock_.now_ns(); }
  void finished(std::vector<DeviceRecord>& records) noexcept override;
  void dropped(std::uint64_t records) noexcept override;
  void failed(std::string_view error, std::string_view details) noexcept override;
  void counting(std::uint32_t gpu) noexcept override;
  void counted(std::vector<CounterSample> samples) noexcept override;
  void counters_failed() noexcept override;

  bool is_wanted_by(const LoadedTool& loaded) const;
  void choose_timing(std::uint32_t device);
  bool start_monitor(std::uint32_t device);
  void fall_back(const std::string& cause);
  void enter_launches();
  bool is_within_burst(const HostStay& stay) const {
    return !is_paused_ && stay.from_ns >= attached_since_ns_;
  }
  /// A signal handler may have interrupted a switch, and lent its locks.
  bool may_call_monitor() const { return !has_failed_ && !is_paused_ && !is_switching_; }

  // In device_bursts.cpp.
  void start_bursts(bool has_counters);
  [[gnu::noinline]] void see_fence_slow(ThreadState& thread, std::uint32_t device);
  [[gnu::noinline]] void switch_burst(ThreadState& thread);
  void begin_burst();
  void end_burst(const ThreadState& thread);
  BurstLedger::Calls calls_so_far() const;
  DeviceLedger::Image estimate_with(DeviceLedger::Image current) const;

  ToolChain& chain_;
  Recorder& recorder_;
  ThreadRegistry& threads_;
  Fencer& fencer_;
  Accountant& accountant_;
  const Clock& clock_;
  const bool is_passive_;
  ReentrantMutex choice_mutex_;
  std::vector<LoadedTool*> listeners_;
  SingleWriterAtomic<const RepairNote*> failure_note_;
  SingleWriterAtomic<const RepairNote*> restart_note_;
  SingleWriterAtomic<const RepairNote*> counters_note_;
  SingleWriterAtomic<const RepairNote*> bursts_note_;
  SingleWriterAtomic<DeviceMonitor*> monitor_;
  std::atomic<bool> has_stopped_{false};
  std::atomic<bool> has_failed_{false};
  std::atomic<std::uint64_t> records_so_far_{0};

  /// Keeps the watcher out of the monitor while that pauses or resumes.
  ReentrantMutex monitor_mutex_;
  BurstSchedule schedule_;
  std::atomic<bool> skips_host_fences_{false};
  std::atomic<bool> is_switching_{false};
  std::atomic<bool> is_paused_{false};
  std::atomic<std::uint64_t> attached_since_ns_{0};
  std::atomic<std::uint64_t> switch_due_ns_{UINT64_MAX};
  std::atomic<ThreadState*> thread_to_switch_{nullptr};

  /// The application's threads take only this lock, which no one holds for long.
  ReentrantMutex launches_mutex_;
  std::vector<Launch> launches_;
  std::uint64_t launches_so_far_ = 0;
  std::vector<HostStay> stays_;
  ReentrantMutex ledger_mutex_;
  /// These keep their memory: to free it, the watcher could need a heap that a handler has locked.
  std::vector<Launch> launches_being_entered_;
  std::vector<HostStay> stays_being_entered_;
  std::optional<DeviceLedger> ledger_{recorder_};  ///< Always there. Each burst gets a new one.
  CounterLedger counters_;
  BurstLedger bursts_;
  /// If Kokkos starts again, its later calls are timed between fences, and need no estimate.
  std::optional<BurstLedger::Calls> calls_at_stop_;
  std::uint64_t stopped_at_ns_ = UINT64_MAX;
};

}  // namespace kp
