#include "formats/perfetto_trace.hpp"

#include <protozero/pbf_builder.hpp>

#include "formats/escape.hpp"
#include "model/names.hpp"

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

/// Protobuf strings must be UTF-8.
std::string utf8_name(std::string_view label) { return printable(name_or_unnamed(label)); }

/// One packet with a track event, which is whole when this object is destroyed.
class EventPacket {
 public:
  EventPacket(std::string& bytes, int rank, EventType type, std::uint32_t track, std::uint64_t ns)
      : trace_(bytes),
        packet_(trace_, Trace::packet),
        event_(stamped(rank, ns), TracePacket::track_event) {
    event_.add_enum(TrackEvent::type, static_cast<std::int32_t>(type));
    event_.add_uint64(TrackEvent::track_uuid, track_uuid(rank, track));
  }

  EventPacket& name(std::string_view category, std::string_view text) {
    event_.add_string(TrackEvent::categories, category.data(), category.size());
    event_.add_string(TrackEvent::name, text.data(), text.size());
    return *this;
  }

  void counter_value(std::uint64_t value) {
    event_.add_int64(TrackEvent::counter_value, static_cast<std::int64_t>(value));
  }

  EventPacket& number(const char* key, std::uint64_t value) {
    return argument(key, DebugAnnotation::uint_value, value);
  }
  EventPacket& flag(const char* key, bool value) {
    return argument(key, DebugAnnotation::bool_value, value ? 1 : 0);
  }
  EventPacket& address(const char* key, const void* value) {
    return argument(key, DebugAnnotation::pointer_value, reinterpret_cast<std::uintptr_t>(value));
  }
  EventPacket& text(const char* key, std::string_view value) {
    Message<DebugAnnotation> annotation(event_, TrackEvent::debug_annotations);
    annotation.add_string(DebugAnnotation::name, key);
    annotation.add_string(DebugAnnotation::string_value, printable(value));
    return *this;
  }

 private:
  Message<TracePacket>& stamped(int rank, std::uint64_t ns) {
    packet_.add_uint64(TracePacket::timestamp, ns);
    packet_.add_uint32(TracePacket::trusted_packet_sequence_id, process_id(rank));
    return packet_;
  }

  EventPacket& argument(const char* key, DebugAnnotation field, std::uint64_t varint) {
    Message<DebugAnnotation> annotation(event_, TrackEvent::debug_annotations);
    annotation.add_string(DebugAnnotation::name, key);
    annotation.add_uint64(field, varint);
    return *this;
  }

  Message<Trace> trace_;
  Message<TracePacket> packet_;
  Message<TrackEvent> event_;
};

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
  const EventPacket end(bytes, rank, EventType::slice_end, slice.track, slice.end_ns);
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

void add_arguments(EventPacket& event, const Span& span) {
  if (const Copy* copy = span.copy) {
    event.number("size", copy->bytes);
    event.text("dest_type", copy->to.space).text("src_type", copy->from.space);
    event.address("dest_address", copy->to.pointer).address("src_address", copy->from.pointer);
  } else if (span.kind != Kind::region) {
    event.number("device", span.device);
  }
  if (span.ending == Ending::unfinished) event.flag("unfinished", true);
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
  if (span.copy == nullptr) return utf8_name(span.label);
  return printable(span.copy->to.label) + "->" + printable(span.copy->from.label);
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

void PerfettoTrace::append_span(std::string& bytes, const Span& span, std::string_view name,
                                const Slice& slice) const {
  add_arguments(EventPacket(bytes, rank_, EventType::slice_begin, slice.track, slice.begin_ns)
                    .name(category_of(span.kind), name),
                span);
  append_slice_end(bytes, rank_, slice);
}

void PerfettoTrace::append_section(std::string& bytes, std::string_view label,
                                   const Slice& slice) const {
  EventPacket(bytes, rank_, EventType::slice_begin, slice.track, slice.begin_ns)
      .name("kokkos.section", utf8_name(label));
  append_slice_end(bytes, rank_, slice);
}

void PerfettoTrace::append_memory(std::string& bytes, const MemoryEvent& event,
                                  const Track& counter) const {
  EventPacket(bytes, rank_, EventType::instant, event.when.thread, event.when.ns)
      .name(event.is_free ? "kokkos.deallocate" : "kokkos.allocate", utf8_name(event.label))
      .text("type", event.space)
      .number("size", event.bytes);
  EventPacket(bytes, rank_, EventType::counter, counter.number, event.when.ns)
      .counter_value(event.live_bytes);
}

void PerfettoTrace::append_mark(std::string& bytes, const Mark& mark) const {
  EventPacket(bytes, rank_, EventType::instant, mark.when.thread, mark.when.ns)
      .name("kokkos.profile_event", utf8_name(mark.label));
}

void PerfettoTrace::append_dual_view(std::string& bytes, const DualViewEvent& event) const {
  EventPacket(bytes, rank_, EventType::instant, event.when.thread, event.when.ns)
      .name(event.is_sync ? "kokkos.dual_view_sync" : "kokkos.dual_view_modify",
            utf8_name(event.label))
      .address("address", event.pointer)
      .flag("is_device", event.on_device);
}

}  // namespace kp
