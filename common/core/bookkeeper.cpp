#include "core/bookkeeper.hpp"

#include <algorithm>
#include <utility>

namespace kp {

void Bookkeeper::start() {
  // About three times what booking takes, so that it seldom outlasts the GPU's work.
  constexpr double seconds_of_wait_per_event = 250e-9;
  wait_per_event_ += static_cast<Ticks>(
      ratio(seconds_of_wait_per_event, spans_.clock().read_roughly().seconds_per_tick()));
}

[[gnu::hot, gnu::flatten]] void Bookkeeper::book(ThreadState& thread, const QueuedEvent& event) {
  const bool is_traced = std::exchange(is_next_traced_, event.type == QueuedEvent::Type::backtrace);
  record(thread, event);
  if (KP_UNLIKELY(is_traced)) pass_on_backtrace(thread, event);
}

void Bookkeeper::record(ThreadState& thread, const QueuedEvent& event) {
  using Type = QueuedEvent::Type;
  const auto begin = [&](LabelSlots::Slot* slot_of_fence) {
    newest_id_ = event.id;
    slot_of_fence_ = slot_of_fence;
    return SpanDispatcher::Stamp{event.id, event.when};
  };
  QueuedTexts texts(event);
  switch (event.type) {
    case Type::kernel:
      return spans_.book_kernel(thread, event.kind, event.texts, event.device, begin(nullptr));
    case Type::fence:
      accountant_.count_untimed_fence();
      return spans_.book_fence(thread, event.texts, event.device, begin(event.slot));
    case Type::copy: {
      const CopySide to{texts.space(), texts.label(), event.pointer};
      const CopySide from{texts.space(), texts.label(), event.source};
      return spans_.book_copy(thread, {to, from, event.bytes}, begin(nullptr));
    }
    case Type::end:
      if (const OpenSpan* top = thread.spans.top();
          slot_of_fence_ != nullptr && event.id == newest_id_ && top != nullptr)
        see_end_of_fence(*top, event.when);
      return spans_.book_end(thread,
                             event.id != 0 ? SpanStack::Query{event.id} : SpanStack::Query{},
                             event.when, newest_id_);
    case Type::allocation:
    case Type::free: {
      MemoryEvent memory;
      memory.is_free = event.type == Type::free;
      memory.space = texts.space();
      memory.label = texts.label();
      memory.pointer = event.pointer;
      memory.bytes = event.bytes;
      return memory_.take(thread, memory, event.when);
    }
    case Type::backtrace:
      backtrace_ = event;
  }
}

void Bookkeeper::see_end_of_fence(const OpenSpan& fence, Ticks end) const {
  const Ticks events =
      std::min<Ticks>(ticks_between(fence.begin, end) / wait_per_event_, EventQueue::most_events);
  auto& average = slot_of_fence_->events_in_wait;
  average = static_cast<std::uint32_t>((3 * Ticks{average} + events) / 4);
}

void Bookkeeper::pass_on_backtrace(ThreadState& thread, const QueuedEvent& traced) const {
  LabelSlots::Slot& slot = *backtrace_.slot;
  const SiteLedger::Draw draw{static_cast<const std::string*>(backtrace_.pointer),
                              static_cast<std::int32_t>(backtrace_.bytes)};
  if (traced.type == QueuedEvent::Type::allocation) {
    QueuedTexts texts(traced);
    texts.space();
    accountant_.sites().pass_on(&slot, draw, &thread.view_labels.find(texts.label()), &thread);
  } else if (const Node& node = *thread.spans.top()->node; node.has_own_place()) {
    accountant_.sites().pass_on(&slot, draw, &node, nullptr);
  } else {
    if (slot.own_place == LabelSlots::OwnPlace::unknown)
      slot.own_place = LabelSlots::OwnPlace::none;
    return;
  }
  slot.own_place = LabelSlots::OwnPlace::some;
}

}  // namespace kp
