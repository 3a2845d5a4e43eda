#pragma once

#include <array>

#include "base/text/escape.hpp"
#include "kokkos/names.hpp"
#include "perfetto-connector/perfetto_packet.hpp"
#include "tool-support/timelines/trace_format.hpp"

namespace kp::perfetto {

/// Perfetto's TrackEvent protobuf. No id recurs in another rank, so the files can be concatenated.
/// No packet relies on interned names or defaults, so all threads of a rank can share one sequence.
class PerfettoTrace final : public TraceFormat {
 public:
  explicit PerfettoTrace(int rank) : rank_(rank) {}

  std::string header() const override {
    return descriptor_packet(process_uuid(rank_), [&](Message<TrackDescriptor>& descriptor) {
      Message<ProcessDescriptor> process(descriptor, TrackDescriptor::process);
      process.add_uint32(ProcessDescriptor::pid, process_id(rank_));
      process.add_string(ProcessDescriptor::process_name, "rank " + std::to_string(rank_));
    });
  }

  std::string_view footer() const override { return {}; }

  std::string name_of(const Span& span) const override {
    if (span.copy == nullptr) return name_field(span.label);
    return name_field(printable(span.copy->to.label) + "->" + printable(span.copy->from.label));
  }

  void append_track(RecordBuffer& bytes, const Track& track) const override {
    const std::uint64_t uuid = track_uuid(rank_, track.number);
    bytes += descriptor_packet(uuid, [&](Message<TrackDescriptor>& descriptor) {
      descriptor.add_uint64(TrackDescriptor::parent_uuid, process_uuid(rank_));
      if (track.type == Track::Type::thread) {
        Message<ThreadDescriptor> thread(descriptor, TrackDescriptor::thread);
        thread.add_uint32(ThreadDescriptor::pid, process_id(rank_));
        // Perfetto takes the thread whose id equals the process's for the main thread.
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

  [[gnu::flatten]] void append_span(RecordBuffer& bytes, const Span& span, std::string_view name,
                                    const Slice& slice) const override {
    if (span.copy != nullptr) {
      append_copy_begin(bytes, span, name, slice);
    } else {
      EventPacket begin = slice_begin(bytes, span, slice, name);
      if (span.kind != Kind::region && span.kind != Kind::mpi) begin.number("device", span.device);
      begin.finish();
    }
    append_slice_end(bytes, slice);
  }

  void append_launch(RecordBuffer& bytes, std::string_view name,
                     const Slice& slice) const override {
    append_plain_slice(bytes, "kokkos.launch", name, slice);
  }

  void append_device_work(RecordBuffer& bytes, Kind kind, std::string_view name,
                          const Slice& slice) const override {
    append_plain_slice(bytes, kind == Kind::copy ? "gpu.transfer" : category_of(kind), name, slice);
  }

  void append_section(RecordBuffer& bytes, std::string_view label,
                      const Slice& slice) const override {
    append_plain_slice(bytes, "kokkos.section", name_field(label), slice);
  }

  void append_memory(RecordBuffer& bytes, const MemoryEvent& event,
                     const Track& counter) const override {
    EventPacket(bytes, rank_, EventType::instant, event.when.thread, event.when.ns,
                name_field(event.label) + text_argument("type", event.space))
        .category(event.is_free ? "kokkos.deallocate" : "kokkos.allocate")
        .number("size", event.bytes)
        .finish();
    EventPacket(bytes, rank_, EventType::counter, counter.number, event.when.ns)
        .counter_value(event.live_bytes)
        .finish();
  }

  void append_mark(RecordBuffer& bytes, const Mark& mark) const override {
    EventPacket(bytes, rank_, EventType::instant, mark.when.thread, mark.when.ns,
                name_field(mark.label))
        .category("kokkos.profile_event")
        .finish();
  }

  void append_dual_view(RecordBuffer& bytes, const DualViewEvent& event) const override {
    EventPacket(bytes, rank_, EventType::instant, event.when.thread, event.when.ns,
                name_field(event.label))
        .category(event.is_sync ? "kokkos.dual_view_sync" : "kokkos.dual_view_modify")
        .address("address", event.pointer)
        .flag("is_device", event.on_device)
        .finish();
  }

 private:
  /// Protobuf strings must be UTF-8.
  static std::string name_field(std::string_view label) {
    std::string bytes;
    Message<TrackEvent>(bytes).add_string(TrackEvent::name, printable(name_or_unnamed(label)));
    return bytes;
  }

  static std::string text_argument(const char* key, std::string_view value) {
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
  std::string descriptor_packet(std::uint64_t uuid, Describe describe) const {
    std::string bytes;
    {
      Message<Trace> trace(bytes);
      Message<TracePacket> packet(trace, Trace::packet);
      packet.add_uint32(TracePacket::trusted_packet_sequence_id, process_id(rank_));
      Message<TrackDescriptor> descriptor(packet, TracePacket::track_descriptor);
      descriptor.add_uint64(TrackDescriptor::uuid, uuid);
      describe(descriptor);
    }
    return bytes;
  }

  void append_slice_end(RecordBuffer& bytes, const Slice& slice) const {
    EventPacket(bytes, rank_, EventType::slice_end, slice.track, slice.end_ns).finish();
  }

  void append_plain_slice(RecordBuffer& bytes, std::string_view category, std::string_view name,
                          const Slice& slice) const {
    EventPacket(bytes, rank_, EventType::slice_begin, slice.track, slice.begin_ns, name)
        .category(category)
        .finish();
    append_slice_end(bytes, slice);
  }

  static std::string_view category_of(Kind kind) {
    static constexpr std::array<std::string_view, 9> by_kind{
        "kokkos.parallel_for", "kokkos.parallel_reduce", "kokkos.parallel_scan",
        "kokkos.region",       "kokkos.single",          "kokkos.deep_copy",
        "kokkos.fence",        "gpu.external",           "mpi"};
    return by_kind.at(static_cast<std::size_t>(kind));
  }

  EventPacket slice_begin(RecordBuffer& bytes, const Span& span, const Slice& slice,
                          std::string_view texts) const {
    EventPacket begin(bytes, rank_, EventType::slice_begin, slice.track, slice.begin_ns, texts);
    begin.category(category_of(span.kind));
    if (span.ending == Ending::unfinished) begin.flag("unfinished", true);
    return begin;
  }

  [[gnu::noinline]] void append_copy_begin(RecordBuffer& bytes, const Span& span,
                                           std::string_view name, const Slice& slice) const {
    const Copy& copy = *span.copy;
    const std::string texts = std::string(name) + text_argument("dest_type", copy.to.space) +
                              text_argument("src_type", copy.from.space);
    slice_begin(bytes, span, slice, texts)
        .number("size", copy.bytes)
        .address("dest_address", copy.to.pointer)
        .address("src_address", copy.from.pointer)
        .finish();
  }

  const int rank_;
};

}  // namespace kp::perfetto
