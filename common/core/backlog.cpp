#include "core/backlog.hpp"

#include <algorithm>

#include "base/failure.hpp"
#include "kp/output.hpp"

namespace kp {
namespace {

/// Queueing costs more than it saves where most events must be booked at once, as in a program with
/// a region for each kernel, or with no fences. Once that has used up the gain, it stops for a
/// while.
constexpr std::ptrdiff_t first_gain = 2 * EventQueue::most_events;
constexpr std::ptrdiff_t most_gain = 8 * EventQueue::most_events;
constexpr std::uint64_t ns_between_tries = 1'000'000'000;

}  // namespace

void Backlog::reconsider(ThreadState& thread) {
  if (!devices_.is_between_bursts_for(thread) || !bookkeeper_.may_book() ||
      thread.account.checkpoint_ns < next_try_ns_)
    return close_for(thread);
  if (open_one() != nullptr) return;
  if (owner_ == nullptr) {
    queue_.reserve();
    slots_.reserve();
    gpu_back_end_ = devices_.timed_back_end();
    bookkeeper_.start();
    owner_ = &thread;
  }
  owner_address_ = thread_address();
  owners_part_ = &ToolsState::this_thread();
  first_queued_id_ = thread.last_id + 1;
  gain_ = first_gain;
  Backlog* none = nullptr;
  open_one_.compare_exchange_strong(none, this);
}

void Backlog::close_for(ThreadState& thread) {
  Backlog* backlog = open_one();
  if (backlog == nullptr || backlog->owner_ != &thread) return;
  backlog->book_as_owner();
  open_one_ = nullptr;
}

void Backlog::settle(ThreadState& thread) {
  if (&thread != owner_) return book();
  gain_ -= 1 + book_as_owner();
  if (gain_ >= 0) return;
  next_try_ns_ = thread.account.checkpoint_ns + ns_between_tries;
  close_for(thread);
}

void Backlog::book_in_spare_time(std::size_t most_events) {
  gain_ = std::min(most_gain, gain_ + book_as_owner(most_events));
}

bool Backlog::queue_backtrace(LabelSlots::Slot& slot) {
  // The fence of a copy needs none, but its label may yet come on its own.
  constexpr std::int32_t calls_between_needless_backtraces = 4096;
  if (auto none = LabelSlots::OwnPlace::none;
      slot.own_place.compare_exchange_strong(none, LabelSlots::OwnPlace::unknown)) {
    slot.calls_until_backtrace = calls_between_needless_backtraces;
    return true;
  }
  const SiteLedger::Draw draw = accountant_.take_backtrace_ahead(*owner_, &slot);
  slot.calls_until_backtrace = draw.calls_to_skip;
  if (open_one() != this) return false;
  QueuedEvent& event = queue_.next();
  event.type = Type::backtrace;
  event.pointer = draw.stack;
  event.bytes = static_cast<std::uint64_t>(draw.block);
  event.slot = &slot;
  queue_.add(event);
  return true;
}

void Backlog::stop_at_begin() {
  book_as_owner();
  accountant_.after_queued_begin(*owner_);
}

void Backlog::stop_at_end(std::uint64_t id, Ticks when) {
  book_as_owner();
  accountant_.before_end(*owner_, when);
  add_end(id, when);
  book_as_owner();  // The checkpoint may have closed the backlog.
}

void Backlog::book() {
  if (queue_.is_empty()) return;
  const std::lock_guard lock(mutex_);
  if (is_booking_)
    return warn(
        "the report lacks the last few events: the run ended while they were being recorded");
  book_up_to(EventQueue::most_events);
}

std::ptrdiff_t Backlog::book_as_owner(std::size_t most_events) {
  const std::lock_guard lock(mutex_);
  const std::ptrdiff_t events = book_up_to(most_events);
  is_booking_ = true;
  if (queue_.is_empty()) queue_.rewind();
  is_booking_ = false;
  return events;
}

std::ptrdiff_t Backlog::book_up_to(std::size_t most_events) {
  is_booking_ = true;
  std::size_t events = 0;
  for (; events < most_events && !queue_.is_empty(); ++events) {
    contain_failure([this] { bookkeeper_.book(*owner_, queue_.first()); });
    queue_.remove_first();
  }
  is_booking_ = false;
  return static_cast<std::ptrdiff_t>(events);
}

}  // namespace kp
