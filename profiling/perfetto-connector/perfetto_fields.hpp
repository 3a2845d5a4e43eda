// The fields that we write, with the names and numbers of Perfetto's .proto files.
#pragma once

#include <cstdint>
#include <protozero/pbf_builder.hpp>

namespace kp::perfetto {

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

}  // namespace kp::perfetto
