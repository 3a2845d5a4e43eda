#include "formats/streams/perfetto_trace.hpp"

#include <protozero/pbf_builder.hpp>

#include "formats/streams/short_text.hpp"
#include "text/escape.hpp"
#include "text/names.hpp"

namespace kp {
namespace {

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
std::uint32_t process_id(int rank) { return static_cast<std::uint32_t>(rank) + 1; }
std::uint64_t process_uuid(int rank) { return std::uint64_t{process_id(rank)} << 32U; }
std::uint64_t track_uuid(int rank, std::uint32_t track) { return process_uuid(rank) + 1 + track; }

/// A packet with a track event. It is encoded here, since protozero's builder takes longer over one
/// than all else that a kernel costs.
class EventPacket {
 public:
  using Room = ShortText::Room;

  /// `texts` are the fields of unbounded length, from `name_field` and `text_argument`. They go
  /// last, and must last until `append_to`. An event without them takes no category or arguments.
  EventPacket(Room& room, int rank, EventType type, std::uint32_t track, std::uint64_t ns,
              std::string_view texts = {})
      : head_(room),
        texts_(texts),
        length_bytes_(texts.empty() ? 1 : protozero::length_of_varint(sizeof room + texts.size())) {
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

  void append_to(std::string& bytes) {
    close(event_, length_bytes_, texts_.size());
    close(packet_, length_bytes_, texts_.size());
    bytes += head_.view();
    if (!texts_.empty()) bytes += texts_;
  }

 private:
  using WireType = protozero::pbf_wire_type;

  void varint(std::uint64_t value) {
    head_.grow_to(head_.end() + protozero::add_varint_to_buffer(head_.end(), value));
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
    head_.grow_to(length + length_bytes);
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

  ShortText head_;
  const std::string_view texts_;
  const int length_bytes_;
  char* packet_;
  char* event_;
};

/// Protobuf strings must be UTF-8.
std::string name_field(std::string_view label) {
  std::string bytes;
  Message<TrackEvent>(bytes).add_string(TrackEvent::name, printable(name_or_unnamed(label)));
  return bytes;
}

std::string text_argument(const char* key, std::string_view value) {
  std::string bytes;
  {
    Message<TrackEvent> event(bytes);
    Message<DebugAnnotation> annotation(event, TrackEvent::debug_annotations);
    annotation.add_string(DebugAnnotation::name, key);
    annotation.add_string(DebugAnnotation::string_value, printable(value));
  }
  return bytes;
}

template <class Describe>
void append_descriptor(std::string& bytes, int rank, std::uint64_t uuid, Describe describe) {
  Message<Trace> trace(bytes);
  Message<TracePacket> packet(trace, Trace::packet);
  packet.add_uint32(TracePacket::trusted_packet_sequence_id, process_id(rank));
  Message<TrackDescriptor> descriptor(packet, TracePacket::track_descriptor);
  descriptor.add_uint64(TrackDescriptor::uuid, uuid);
  describe(descriptor);
}

void append_slice_end(std::string& bytes, int rank, const Slice& slice) {
  EventPacket::Room room;
  EventPacket(room, rank, EventType::slice_end, slice.track, slice.end_ns).append_to(bytes);
}

void append_plain_slice(std::string& bytes, int rank, std::string_view category,
                        std::string_view name, const Slice& slice) {
  EventPacket::Room room;
  EventPacket(room, rank, EventType::slice_begin, slice.track, slice.begin_ns, name)
      .category(category)
      .append_to(bytes);
  append_slice_end(bytes, rank, slice);
}

std::string_view category_of(Kind kind) {
  switch (kind) {
    case Kind::parallel_for:
      return "kokkos.parallel_for";
    case Kind::parallel_reduce:
      return "kokkos.parallel_reduce";
    case Kind::parallel_scan:
      return "kokkos.parallel_scan";
    case Kind::region:
      return "kokkos.region";
    case Kind::single:
      return "kokkos.single";
    case Kind::copy:
      return "kokkos.deep_copy";
    case Kind::fence:
      return "kokkos.fence";
    case Kind::external:
      return "gpu.external";
  }
  return {};
}

EventPacket slice_begin(EventPacket::Room& room, int rank, const Span& span, const Slice& slice,
                        std::string_view texts) {
  EventPacket begin(room, rank, EventType::slice_begin, slice.track, slice.begin_ns, texts);
  begin.category(category_of(span.kind));
  if (span.ending == Ending::unfinished) begin.flag("unfinished", true);
  return begin;
}

[[gnu::noinline]] void append_copy_begin(std::string& bytes, int rank, const Span& span,
                                         std::string_view name, const Slice& slice) {
  const Copy& copy = *span.copy;
  const std::string texts = std::string(name) + text_argument("dest_type", copy.to.space) +
                            text_argument("src_type", copy.from.space);
  EventPacket::Room room;
  slice_begin(room, rank, span, slice, texts)
      .number("size", copy.bytes)
      .address("dest_address", copy.to.pointer)
      .address("src_address", copy.from.pointer)
      .append_to(bytes);
}

}  // namespace

std::string PerfettoTrace::header() const {
  std::string bytes;
  append_descriptor(bytes, rank_, process_uuid(rank_), [&](Message<TrackDescriptor>& descriptor) {
    Message<ProcessDescriptor> process(descriptor, TrackDescriptor::process);
    process.add_uint32(ProcessDescriptor::pid, process_id(rank_));
    process.add_string(ProcessDescriptor::process_name, "rank " + std::to_string(rank_));
  });
  return bytes;
}

std::string PerfettoTrace::name_of(const Span& span) const {
  if (span.copy == nullptr) return name_field(span.label);
  return name_field(printable(span.copy->to.label) + "->" + printable(span.copy->from.label));
}

void PerfettoTrace::append_track(std::string& bytes, const Track& track) const {
  const std::uint64_t uuid = track_uuid(rank_, track.number);
  append_descriptor(bytes, rank_, uuid, [&](Message<TrackDescriptor>& descriptor) {
    descriptor.add_uint64(TrackDescriptor::parent_uuid, process_uuid(rank_));
    if (track.type == Track::Type::thread) {
      Message<ThreadDescriptor> thread(descriptor, TrackDescriptor::thread);
      thread.add_uint32(ThreadDescriptor::pid, process_id(rank_));
      // The thread whose id is the process's counts as the main one.
      thread.add_uint32(ThreadDescriptor::tid, process_id(rank_) + track.number);
      thread.add_string(ThreadDescriptor::thread_name, track.name);
      return;
    }
    descriptor.add_string(TrackDescriptor::name, printable(track.name));
    if (track.type == Track::Type::counter) {
      Message<CounterDescriptor>(descriptor, TrackDescriptor::counter)
          .add_enum(CounterDescriptor::unit, unit_size_bytes);
    }
  });
}

[[gnu::flatten]] void PerfettoTrace::append_span(std::string& bytes, const Span& span,
                                                 std::string_view name, const Slice& slice) const {
  if (span.copy != nullptr) {
    append_copy_begin(bytes, rank_, span, name, slice);
  } else {
    EventPacket::Room room;
    EventPacket begin = slice_begin(room, rank_, span, slice, name);
    if (span.kind != Kind::region) begin.number("device", span.device);
    begin.append_to(bytes);
  }
  append_slice_end(bytes, rank_, slice);
}

void PerfettoTrace::append_launch(std::string& bytes, std::string_view name,
                                  const Slice& slice) const {
  append_plain_slice(bytes, rank_, "kokkos.launch", name, slice);
}

void PerfettoTrace::append_device_work(std::string& bytes, Kind kind, std::string_view name,
                                       const Slice& slice) const {
  append_plain_slice(bytes, rank_, kind == Kind::copy ? "gpu.transfer" : category_of(kind), name,
                     slice);
}

void PerfettoTrace::append_section(std::string& bytes, std::string_view label,
                                   const Slice& slice) const {
  append_plain_slice(bytes, rank_, "kokkos.section", name_field(label), slice);
}

void PerfettoTrace::append_memory(std::string& bytes, const MemoryEvent& event,
                                  const Track& counter) const {
  EventPacket::Room room;
  EventPacket(room, rank_, EventType::instant, event.when.thread, event.when.ns,
              name_field(event.label) + text_argument("type", event.space))
      .category(event.is_free ? "kokkos.deallocate" : "kokkos.allocate")
      .number("size", event.bytes)
      .append_to(bytes);
  EventPacket(room, rank_, EventType::counter, counter.number, event.when.ns)
      .counter_value(event.live_bytes)
      .append_to(bytes);
}

void PerfettoTrace::append_mark(std::string& bytes, const Mark& mark) const {
  EventPacket::Room room;
  EventPacket(room, rank_, EventType::instant, mark.when.thread, mark.when.ns,
              name_field(mark.label))
      .category("kokkos.profile_event")
      .append_to(bytes);
}

void PerfettoTrace::append_dual_view(std::string& bytes, const DualViewEvent& event) const {
  EventPacket::Room room;
  EventPacket(room, rank_, EventType::instant, event.when.thread, event.when.ns,
              name_field(event.label))
      .category(event.is_sync ? "kokkos.dual_view_sync" : "kokkos.dual_view_modify")
      .address("address", event.pointer)
      .flag("is_device", event.on_device)
      .append_to(bytes);
}

}  // namespace kp
