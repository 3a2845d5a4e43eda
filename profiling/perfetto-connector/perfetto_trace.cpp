#include "perfetto-connector/perfetto_trace.hpp"

#include "base/text/escape.hpp"
#include "kokkos/names.hpp"
#include "perfetto-connector/perfetto_packet.hpp"

namespace kp {
namespace {

using namespace perfetto;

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
