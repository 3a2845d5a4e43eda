#pragma once

#include <cstdint>
#include <protozero/pbf_builder.hpp>
#include <string_view>

#include "tool-support/logs/record_buffer.hpp"

namespace kp::perfetto {

// The fields that we write, with the names and numbers of Perfetto's .proto files.
// NOLINTBEGIN(performance-enum-size): protozero requires this base type
using Field = protozero::pbf_tag_type;
enum class Trace : Field { packet = 1 };
enum class TracePacket : Field {
  timestamp = 8,
  trusted_packet_sequence_id = 10,
  track_event = 11,
  track_descriptor = 60,
};
enum class TrackEvent : Field {
  debug_annotations = 4,
  type = 9,
  track_uuid = 11,
  categories = 22,
  name = 23,
  counter_value = 30,
};
enum class DebugAnnotation : Field {
  bool_value = 2,
  uint_value = 3,
  string_value = 6,
  pointer_value = 7,
  name = 10,
};
enum class TrackDescriptor : Field {
  uuid = 1,
  name = 2,
  process = 3,
  thread = 4,
  parent_uuid = 5,
  counter = 8,
};
enum class ProcessDescriptor : Field { pid = 1, process_name = 6 };
enum class ThreadDescriptor : Field { pid = 1, tid = 2, thread_name = 5 };
enum class CounterDescriptor : Field { unit = 3 };
// NOLINTEND(performance-enum-size)

enum class EventType : std::uint8_t { slice_begin = 1, slice_end = 2, instant = 3, counter = 4 };
constexpr std::int32_t unit_size_bytes = 3;

template <class Fields>
using Message = protozero::pbf_builder<Fields>;

/// Perfetto takes process 0 for the kernel's idle task, and sequence 0 for invalid.
constexpr std::uint32_t process_id(int rank) { return static_cast<std::uint32_t>(rank) + 1; }
constexpr std::uint64_t process_uuid(int rank) { return std::uint64_t{process_id(rank)} << 32U; }
constexpr std::uint64_t track_uuid(int rank, std::uint32_t track) {
  return process_uuid(rank) + 1 + track;
}

/// A packet with a track event. protozero's builder would cost more than all the rest of a
/// kernel's tracing, so this class encodes the packet itself.
class EventPacket {
 public:
  /// `texts` are the fields of unbounded length, already encoded. They go last, and must last until
  /// `finish`. An event without them takes no category or arguments.
  EventPacket(RecordBuffer& bytes, int rank, EventType type, std::uint32_t track, std::uint64_t ns,
              std::string_view texts = {})
      : head_(bytes),
        texts_(texts),
        length_bytes_(texts.empty()
                          ? 1
                          : protozero::length_of_varint(FieldWriter::most_bytes + texts.size())) {
    packet_ = open(Trace::packet, length_bytes_);
    add(TracePacket::timestamp, ns);
    add(TracePacket::trusted_packet_sequence_id, process_id(rank));
    event_ = open(TracePacket::track_event, length_bytes_);
    add(TrackEvent::type, static_cast<std::uint64_t>(type));
    add(TrackEvent::track_uuid, track_uuid(rank, track));
  }

  EventPacket& category(std::string_view text) { return add(TrackEvent::categories, text); }
  EventPacket& counter_value(std::uint64_t value) { return add(TrackEvent::counter_value, value); }
  EventPacket& number(std::string_view key, std::uint64_t value) {
    return argument(key, DebugAnnotation::uint_value, value);
  }
  EventPacket& flag(std::string_view key, bool value) {
    return argument(key, DebugAnnotation::bool_value, value ? 1 : 0);
  }
  EventPacket& address(std::string_view key, const void* value) {
    return argument(key, DebugAnnotation::pointer_value, reinterpret_cast<std::uintptr_t>(value));
  }

  void finish() {
    close(event_, length_bytes_, texts_.size());
    close(packet_, length_bytes_, texts_.size());
    head_.finish() += texts_;
  }

 private:
  using WireType = protozero::pbf_wire_type;

  void varint(std::uint64_t value) {
    head_.advance_to(head_.end() + protozero::add_varint_to_buffer(head_.end(), value));
  }

  template <class Fields>
  EventPacket& add(Fields field, std::uint64_t value) {
    varint(protozero::tag_and_type(field, WireType::varint));
    varint(value);
    return *this;
  }

  template <class Fields>
  EventPacket& add(Fields field, std::string_view text) {
    varint(protozero::tag_and_type(field, WireType::length_delimited));
    varint(text.size());
    head_.text(text);
    return *this;
  }

  /// Starts a message, and returns the place for its length.
  template <class Fields>
  char* open(Fields field, int length_bytes) {
    varint(protozero::tag_and_type(field, WireType::length_delimited));
    char* const length = head_.end();
    head_.advance_to(length + length_bytes);
    return length;
  }

  /// A varint may have more bytes than it needs, as in Perfetto's own traces.
  void close(char* place, int length_bytes, std::size_t bytes_to_come) const {
    auto length = static_cast<std::size_t>(head_.end() - place - length_bytes) + bytes_to_come;
    for (; length_bytes > 1; --length_bytes, length >>= 7U)
      *place++ = static_cast<char>(length | 0x80U);
    *place = static_cast<char>(length);
  }

  EventPacket& argument(std::string_view key, DebugAnnotation field, std::uint64_t value) {
    char* const annotation = open(TrackEvent::debug_annotations, 1);
    add(DebugAnnotation::name, key).add(field, value);
    close(annotation, 1, 0);
    return *this;
  }

  FieldWriter head_;
  const std::string_view texts_;
  const int length_bytes_;
  char* packet_;
  char* event_;
};

}  // namespace kp::perfetto
