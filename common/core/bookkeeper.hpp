#pragma once

#include "core/memory_dispatcher.hpp"
#include "core/span_dispatcher.hpp"
#include "record/event_queue.hpp"

namespace kp {

/// Takes the events of a `Backlog` to the record, in their order. It also tells their `LabelSlots`
/// what only the record knows. One thread at a time may use it.
class Bookkeeper {
 public:
  Bookkeeper(SpanDispatcher& spans, MemoryDispatcher& memory, Accountant& accountant)
      : spans_(spans), memory_(memory), accountant_(accountant) {}

  bool may_book() const { return spans_.may_be_queued() && memory_.may_be_queued(); }
  /// Before the first event, once the clock has run for a while.
  void start();
  void book(ThreadState& thread, const QueuedEvent& event);

 private:
  void record(ThreadState& thread, const QueuedEvent& event);
  void see_end_of_fence(const OpenSpan& fence, Ticks end) const;
  [[gnu::noinline]] void pass_on_backtrace(ThreadState& thread, const QueuedEvent& traced) const;

  SpanDispatcher& spans_;
  MemoryDispatcher& memory_;
  Accountant& accountant_;
  Ticks wait_per_event_ = 1;
  std::uint64_t newest_id_ = 0;
  LabelSlots::Slot* slot_of_fence_ = nullptr;  ///< Null unless the newest begin is a fence's.
  bool is_next_traced_ = false;
  QueuedEvent backtrace_;
};

}  // namespace kp
