#pragma once

#include <cstring>
#include <string_view>
#include <vector>

#include "base/single_writer_atomic.hpp"
#include "kp/abi.hpp"
#include "kp/kind.hpp"
#include "record/clock.hpp"
#include "record/label_slots.hpp"

namespace kp {

/// An event as Kokkos told of it, or the backtrace of the next. Only the members that its type
/// needs are set.
struct QueuedEvent {
  enum class Type : std::uint8_t { kernel, fence, copy, end, allocation, free, backtrace };

  Type type = Type::end;
  Kind kind = Kind::region;  ///< Of a kernel.
  std::uint32_t device = 0;
  Ticks when = 0;
  std::uint64_t id = 0;              ///< 0 for the end of a copy.
  const char* texts = nullptr;       ///< See `QueuedTexts`.
  LabelSlots::Slot* slot = nullptr;  ///< Of a fence or backtrace.
  const void* pointer = nullptr;     ///< For a backtrace, its stack.
  const void* source = nullptr;      ///< Of a copy.
  std::uint64_t bytes = 0;           ///< For a backtrace, its block of calls.
};

/// Reads an event's labels and spaces, in the order in which they were kept.
class QueuedTexts {
 public:
  explicit QueuedTexts(const QueuedEvent& event) : next_(event.texts) {}

  std::string_view label() {
    const std::string_view text(next_);
    next_ += text.size() + 1;
    return text;
  }
  std::string_view space() {
    const std::string_view name(next_, strnlen(next_, sizeof(abi::SpaceHandle) - 1));
    next_ += sizeof(abi::SpaceHandle);
    return name;
  }

 private:
  const char* next_;
};

/// One thread adds events with no lock, while one at a time takes them. It is no ring: it starts
/// again from the front when it is empty, and so keeps to few cache lines.
class EventQueue {
 public:
  static constexpr std::size_t most_events = 1024;

  /// Until this, it takes no memory, and is empty.
  void reserve() {
    constexpr std::size_t bytes_of_labels = std::size_t{64} << 10U;
    events_.resize(most_events);
    last_ = &events_.back();
    text_.resize(bytes_of_labels + 2 * (sizeof(abi::SpaceHandle) + 1));
    end_of_labels_ = &text_[bytes_of_labels];
    rewind();
  }

  bool is_empty() const { return first_.get() == end_.get(); }

  // For the thread that adds.

  /// For an event and its backtrace.
  bool has_room() const { return end_.get() < last_; }
  /// For up to two labels, of that many bytes together, and two spaces. There must also be room for
  /// that many more events with usual labels.
  bool has_room_for(std::size_t bytes, std::ptrdiff_t spare_events) const {
    constexpr std::ptrdiff_t usual_bytes = 128;
    return end_.get() < last_ - spare_events &&
           static_cast<std::ptrdiff_t>(bytes) + spare_events * usual_bytes <=
               end_of_labels_ - end_of_text_;
  }
  /// To be filled in, and then added.
  QueuedEvent& next() const { return *end_; }
  void add(QueuedEvent& event) { end_ = &event + 1; }

  /// Kokkos's labels are temporaries. `label` is followed by a NUL, which is copied too.
  const char* keep(std::string_view label) { return keep(label.data(), label.size() + 1); }
  /// To copy all of it is quicker than to find its end.
  const char* keep(const abi::SpaceHandle& space) { return keep(space.name.data(), sizeof space); }

  /// It is empty, and no other thread is taking events.
  void rewind() {
    end_ = events_.data();
    first_ = events_.data();
    end_of_text_ = text_.data();
  }

  // For the thread that takes.

  const QueuedEvent& first() const { return *first_; }
  void remove_first() { first_ = first_.get() + 1; }

 private:
  const char* keep(const char* text, std::size_t bytes) {
    char* const copy = end_of_text_;
    end_of_text_ += bytes;
    return static_cast<const char*>(std::memcpy(copy, text, bytes));
  }

  SingleWriterAtomic<QueuedEvent*> end_;
  const QueuedEvent* last_ = nullptr;
  char* end_of_text_ = nullptr;
  const char* end_of_labels_ = nullptr;
  SingleWriterAtomic<QueuedEvent*> first_;
  std::vector<QueuedEvent> events_;
  std::vector<char> text_;
};

}  // namespace kp
