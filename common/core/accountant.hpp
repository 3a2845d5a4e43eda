#pragma once

#include <atomic>
#include <optional>

#include "base/rank.hpp"
#include "core/allocation_costs.hpp"
#include "core/callback_timer.hpp"
#include "core/interceptions.hpp"
#include "core/mpi_calls.hpp"
#include "core/threads.hpp"
#include "core/tool_chain.hpp"
#include "record/snapshot/snapshot.hpp"

namespace kp {

class Backlog;
class DeviceDispatcher;

/// Accounts for what Kokkos's events do not tell: MPI calls, the host's functions and waits, source
/// lines, slices of the run, and what the host does while the GPU is idle. Only the profile has it.
///
/// Any of that would slow a launch several times over, so it is done at *checkpoints*. An event
/// only checks whether a deadline has passed, and whether the sampler has moved. Then the thread
/// was in one place from that instant until this event, and what has happened belongs there.
class Accountant {
 public:
  /// Does the slow part of starting, which must come before the run's clock starts.
  Accountant(ToolChain& chain, bool is_passive);
  /// On the same thread.
  void start(ThreadState& thread, const Clock& clock, DeviceDispatcher& devices, Backlog& backlog);

  bool times_mpi() const { return interceptions_.is_switched_on(Intercepted::mpi_calls); }

  /// Only in a detailed profile. `node` is that of the span which has just begun.
  void after_begin(ThreadState& thread, Node& node) {
    if (KP_UNLIKELY(--node.calls_until_backtrace < 0) ||
        thread.account.is_due(thread.spans.begin_of_top()))
      after_begin_slow(thread, node);
  }
  void before_end(ThreadState& thread, Ticks end) {
    if (thread.account.is_due(end)) checkpoint(thread, end, Event::end);
  }
  /// `label` is null for a free.
  void see_memory(ThreadState& thread, const MemoryEvent& event, const Label* label) {
    ThreadAccount& account = thread.account;
    if (AllocationCosts::watches(event.space.data(), event.bytes) ||
        account.driver_allocation_ns > 0)
      see_costly_allocation(account, event, label);
    if (label == nullptr) return;
    std::vector<std::int32_t>& by_label = account.allocations_until_backtrace;
    if (label->id >= by_label.size()) {
      if (label->id == Span::no_label_id) return;
      by_label.resize(label->id + 1);
    }
    std::int32_t& allocations = by_label[label->id];
    if (--allocations < 0) allocations = take_backtrace(label, &thread).calls_to_skip;
  }

  // For the `Backlog`, which learns an event's node or label only when it books the event.

  /// The thread is due for a checkpoint, and the begin of its top has been booked.
  void after_queued_begin(ThreadState& thread);
  /// Before the event is queued.
  SiteLedger::Draw take_backtrace_ahead(ThreadState& thread, const void* stand_in);
  void count_untimed_fence() { callback_timer_.count_untimed_fence(); }
  SiteLedger& sites() { return sites_; }

  /// Runs `callback`, which tries to take a fence's event, and returns whether it did.
  template <class Callback>
  bool time_own_cost(ThreadState& thread, bool is_end, Callback callback) {
    const bool is_timed = thread.account.callbacks_until_timed == 0;
    const Ticks begin = KP_UNLIKELY(is_timed) ? clock_->now() : 0;
    if (KP_UNLIKELY(!callback())) return false;
    if (KP_UNLIKELY(is_timed)) add_own_cost(thread.account, begin, is_end);
    --thread.account.callbacks_until_timed;
    return true;
  }

  /// Runs `work`, which takes milliseconds in a vendor's library. Its samples must not pass for the
  /// application's host code.
  template <class Work>
  void do_own_work(ThreadState* thread, Work work) {
    if (thread != nullptr) checkpoint(*thread, clock_->now(), Event::none);
    work();
    if (thread != nullptr) checkpoint(*thread, clock_->now(), Event::own_work);
  }

  // For any thread.

  /// Every second, for a thread that raises no event for long.
  void collect_samples();
  /// Where the thread that started Kokkos has been since it was last looked at.
  std::optional<HostStay> stay_so_far();
  /// The snapshot has its `end`, and the images of the threads from `newest` on.
  AccountsImage image(const Snapshot& snapshot, ThreadState* newest);

 private:
  /// At a begin, the thread's innermost span has just opened, and after that its backtrace is
  /// taken. At an end, it is about to close.
  enum class Event : std::uint8_t { none, begin, backtrace, end, own_work };

  [[gnu::noinline]] void add_own_cost(ThreadAccount& account, Ticks begin, bool is_end);
  [[gnu::noinline]] void after_begin_slow(ThreadState& thread, Node& node);
  [[gnu::noinline]] SiteLedger::Draw take_backtrace(const void* subject, const ThreadState* thread);
  /// Leaves kp's own work, which has just followed the `begin` of the top, out of that span.
  void restart_top(ThreadState& thread, Ticks begin);
  [[gnu::noinline]] void checkpoint(ThreadState& thread, Ticks event, Event type);
  void place_samples(ThreadAccount& account, Whereabouts where, Period period, bool are_of_kp);
  static HostStay take_look(const ThreadAccount& account, Whereabouts where, std::uint64_t event_ns,
                            const Clock::Reading& now);
  void draw_look(ThreadAccount& account, std::uint64_t now_ns) const;
  double seconds_of_samples(std::uint64_t count) const {
    return static_cast<double>(count) * accounting_.sample_seconds;
  }
  void see_back_end(const BackEnd& back_end);
  [[gnu::noinline]] void see_costly_allocation(ThreadAccount& account, const MemoryEvent& event,
                                               const Label* label);
  void add_thread(const ThreadImage& spans, ThreadState& thread, bool is_followed,
                  const Clock::Reading& end, AccountsImage& image);

  const bool is_on_;
  const bool takes_backtraces_;
  /// Samples, some backtraces and needless looks are this many times rarer than usual.
  const int thinning_;
  const Clock* clock_ = nullptr;
  DeviceDispatcher* devices_ = nullptr;
  Backlog* backlog_ = nullptr;
  ThreadState* starter_ = nullptr;
  CodeMap code_;
  SiteLedger sites_{code_, launcher_rank(), thinning_};

  std::unique_ptr<ThreadSampler> sampler_;  ///< Until it goes to the starter's account.
  Accounting accounting_;
  const RepairNote* sampler_failure_ = nullptr;

  Interceptions interceptions_;
  AllocationCosts allocation_costs_;
  CallbackTimer callback_timer_;
  std::atomic<bool> has_threaded_back_end_{false};
  std::atomic<std::uint32_t> threads_{0};
  std::atomic<std::uint32_t> cores_{0};
};

}  // namespace kp
