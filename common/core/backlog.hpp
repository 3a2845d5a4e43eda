#pragma once

#include <atomic>
#include <utility>

#include "base/system/system_threads.hpp"
#include "core/bookkeeper.hpp"
#include "core/device_dispatcher.hpp"
#include "core/tools_state.hpp"
#include "record/event_queue.hpp"
#include "record/label_slots.hpp"

namespace kp {

/// While the host prepares a launch, a launch-bound program's GPU is idle, so every nanosecond in a
/// callback slows the run. But in a fence, the host has nothing to do. So between a light run's
/// bursts, the GPU's kernels, fences and copies, and allocations, are only queued with their times.
/// They are *booked*, which gives the same record, once the thread begins a fence that takes long.
///
/// The record lags behind meanwhile. So an event that is not queued, on any thread, first has the
/// backlog booked, and so does whoever reads the record. The thread that books is then the record's
/// single writer, since the owner touches its record only while the backlog is empty.
///
/// A backlog is *open* only for a process's sole thread with events, and is empty unless it is
/// open.
class Backlog {
 public:
  Backlog(const ToolDefinition& entry, SpanDispatcher& spans, MemoryDispatcher& memory,
          DeviceDispatcher& devices, Accountant& accountant)
      : entry_(entry),
        clock_(spans.clock()),
        devices_(devices),
        accountant_(accountant),
        bookkeeper_(spans, memory, accountant) {}

  /// Null in most runs. While there is one, no event may take the fast path.
  static Backlog* open_one() { return open_one_.load(std::memory_order_acquire); }

  /// Whether the calling thread is the `owner`, and may queue an event that came through `tool`.
  bool may_queue(const ToolDefinition& tool) const {
    return KP_LIKELY(thread_address() == owner_address_) && KP_LIKELY(&tool == &entry_) &&
           KP_LIKELY(!owner_->is_busy) && !owner_->spans.has_cross_thread_requests() &&
           KP_LIKELY(queue_.has_room());
  }
  ThreadState& owner() const { return *owner_; }

  // Once it `may_queue`. If one of these returns false, the event must take the general path.

  bool begin_kernel(Kind kind, const char* text, std::uint32_t device, std::uint64_t& id) {
    if (KP_UNLIKELY(device_type(device) != gpu_back_end_)) return false;
    const std::string_view label(text);
    if (!admits(label.size(), slot_of(Type::kernel, label), room_for_inner_events)) return false;
    QueuedEvent& event = queue_.next();
    event.type = Type::kernel;
    event.kind = kind;
    event.device = device;
    id = event.id = owner_->next_id();
    has_queued_work_ = true;
    event.texts = queue_.keep(label);
    add_begin(event);
    return true;
  }

  bool begin_fence(const char* text, std::uint32_t device, std::uint64_t& id) {
    if (KP_UNLIKELY(device_type(device) != gpu_back_end_ || is_inside_callback())) return false;
    const std::string_view label(text);
    LabelSlots::Slot& slot = slot_of(Type::fence, label);
    if (!admits(label.size(), slot, room_for_ends)) return false;
    QueuedEvent& event = queue_.next();
    event.type = Type::fence;
    event.device = device;
    event.slot = &slot;
    id = event.id = owner_->next_id();
    event.texts = queue_.keep(label);
    add_begin(event);
    // With no work to wait for, booking would make a needless fence seem costly.
    if (std::exchange(has_queued_work_, false) && slot.events_in_wait >= shortest_wait)
      book_in_spare_time(slot.events_in_wait);
    return true;
  }

  /// One end of a copy, or an allocation, as Kokkos passes it.
  struct Block {
    const abi::SpaceHandle& space;
    std::string_view label;
    const void* pointer;
  };

  bool begin_copy(const Block& to, const Block& from, std::uint64_t bytes) {
    const std::uint64_t key = LabelSlots::key_of(to.label) + 5 * LabelSlots::key_of(from.label);
    if (!admits(to.label.size() + from.label.size(), slots_.find(key), room_for_inner_events))
      return false;
    QueuedEvent& event = next_with(Type::copy, to, bytes);
    event.source = from.pointer;
    event.id = owner_->next_id();
    has_queued_work_ = true;
    queue_.keep(from.space);
    queue_.keep(from.label);
    add_begin(event);
    return true;
  }

  /// Of a kernel or fence. The end of a host kernel, whose begin is never queued, must not lag.
  bool end(std::uint64_t id) {
    if (KP_UNLIKELY(id < first_queued_id_)) return false;
    queue_end(id);
    return true;
  }
  bool end_copy() {
    queue_end(0);
    return true;
  }

  bool take_memory_event(bool is_free, const Block& block, std::uint64_t bytes) {
    if (KP_UNLIKELY(AllocationCosts::watches(block.space.name.data(), bytes))) return false;
    if (is_free
            ? !queue_.has_room_for(block.label.size(), room_for_ends)
            : !admits(block.label.size(), slot_of(Type::allocation, block.label), room_for_ends))
      return false;
    QueuedEvent& event = next_with(is_free ? Type::free : Type::allocation, block, bytes);
    event.when = clock_.now();
    queue_.add(event);
    return true;
  }

  // For any thread.

  /// At a checkpoint, when the thread has no backlog: decides whether it may build one up.
  void reconsider(ThreadState& thread);
  /// Until that decides anew.
  static void close_for(ThreadState& thread);
  /// Around an event that is not queued.
  template <class Work>
  void bypass(ThreadState& thread, Work work) {
    if (KP_UNLIKELY(open_one() == this)) settle(thread);
    work();
    if (KP_UNLIKELY(is_open_for(thread))) first_queued_id_ = thread.last_id + 1;
  }
  /// Before the record is read.
  void book();

 private:
  using Type = QueuedEvent::Type;

  /// In the events that it has time for. Much of a shorter wait is the driver's own work on the
  /// host.
  static constexpr std::uint32_t shortest_wait = 64;
  /// To book a full queue takes as long as many launches, and must not count for one. So a kernel
  /// or copy begins only with room for what Kokkos raises inside it, and that only with room for
  /// the ends.
  static constexpr std::ptrdiff_t room_for_inner_events = 32;
  static constexpr std::ptrdiff_t room_for_ends = 8;

  bool is_open_for(const ThreadState& thread) const {
    return open_one() == this && owner_ == &thread;
  }

  bool is_inside_callback() const { return owners_part_->callback_depth != 0; }

  LabelSlots::Slot& slot_of(Type type, std::string_view label) {
    return slots_.find(LabelSlots::key_of(label) + static_cast<std::uint64_t>(type));
  }

  /// Counts a call, and queues its backtrace if one is due.
  bool admits(std::size_t bytes_of_labels, LabelSlots::Slot& slot, std::ptrdiff_t spare_events) {
    return KP_LIKELY(queue_.has_room_for(bytes_of_labels, spare_events)) &&
           (KP_LIKELY(--slot.calls_until_backtrace >= 0) || queue_backtrace(slot));
  }
  /// False if it has led to a checkpoint that closed the backlog.
  [[gnu::noinline, gnu::cold]] bool queue_backtrace(LabelSlots::Slot& slot);

  QueuedEvent& next_with(Type type, const Block& block, std::uint64_t bytes) {
    QueuedEvent& event = queue_.next();
    event.type = type;
    event.pointer = block.pointer;
    event.bytes = bytes;
    event.texts = queue_.keep(block.space);
    queue_.keep(block.label);
    return event;
  }

  /// The clock is read last.
  void add_begin(QueuedEvent& event) {
    const Ticks now = event.when = clock_.now();
    queue_.add(event);
    if (owner_->account.is_due(now)) stop_at_begin();
  }

  void queue_end(std::uint64_t id) {
    const Ticks now = clock_.now();
    owner_->account.is_due(now) ? stop_at_end(id, now) : add_end(id, now);
  }
  void add_end(std::uint64_t id, Ticks when) {
    QueuedEvent& event = queue_.next();
    event.type = Type::end;
    event.id = id;
    event.when = when;
    queue_.add(event);
  }

  // A checkpoint needs to know where the thread is, so these two book first.
  [[gnu::noinline]] void stop_at_begin();
  [[gnu::noinline]] void stop_at_end(std::uint64_t id, Ticks when);

  [[gnu::noinline]] void settle(ThreadState& thread);
  [[gnu::noinline]] void book_in_spare_time(std::size_t most_events);
  /// Both return the number of events.
  std::ptrdiff_t book_as_owner(std::size_t most_events = EventQueue::most_events);
  std::ptrdiff_t book_up_to(std::size_t most_events);

  static inline std::atomic<Backlog*> open_one_{nullptr};

  // What an event needs comes first. All but the queue is written by the owner alone.
  const ToolDefinition& entry_;
  SingleWriterAtomic<const void*> owner_address_;
  ThreadState* owner_ = nullptr;  ///< Once it is set, it stays.
  const ToolsState::Thread* owners_part_ = nullptr;
  std::uint64_t first_queued_id_ = 0;
  std::uint32_t gpu_back_end_ = no_back_end;
  bool has_queued_work_ = false;  ///< Since the last fence.
  const Clock& clock_;
  LabelSlots slots_;
  EventQueue queue_;
  DeviceDispatcher& devices_;
  Accountant& accountant_;
  /// The events that were booked in spare time, less those that had to be at once.
  std::ptrdiff_t gain_ = 0;
  std::uint64_t next_try_ns_ = 0;

  /// Guards the taking of events, and the rest.
  ReentrantMutex mutex_;
  SingleWriterAtomic<bool> is_booking_;  ///< A signal handler gets past the lock.
  Bookkeeper bookkeeper_;
};

}  // namespace kp
