#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "kp/events.hpp"
#include "tool-support/logs/record_buffer.hpp"

namespace kp {

/// A row of a timeline. A thread's track has the thread's number.
struct Track {
  enum class Type : std::uint8_t { thread, lane, counter };

  Type type = Type::thread;
  std::uint32_t number = 0;  ///< Unique within a process.
  std::string name;
};

/// Where a span or section is drawn. Any two on one track nest or lie apart, and share no time.
struct Slice {
  std::uint32_t track = 0;
  std::uint64_t begin_ns = 0;
  std::uint64_t end_ns = 0;
};

/// The encoding of one process's timeline. Each `append_` adds whole records to `bytes`, so the
/// file can be read if it ends after any of them. Threads call these functions at once and their
/// buffers reach the file in any order, so a record must not depend on the one before it.
class TraceFormat {
 public:
  TraceFormat() = default;
  TraceFormat(const TraceFormat&) = delete;
  TraceFormat& operator=(const TraceFormat&) = delete;
  virtual ~TraceFormat() = default;

  virtual std::string header() const = 0;
  virtual std::string_view footer() const = 0;

  /// The encoded `name` for `append_span`. It is the same for spans with the same `label_id`.
  virtual std::string name_of(const Span& span) const = 0;

  /// Declares a track. It comes before anything on that track.
  virtual void append_track(RecordBuffer& bytes, const Track& track) const = 0;
  virtual void append_span(RecordBuffer& bytes, const Span& span, std::string_view name,
                           const Slice& slice) const = 0;
  /// The host's part of a kernel that the GPU times, and the GPU's part of any work.
  virtual void append_launch(RecordBuffer& bytes, std::string_view name,
                             const Slice& slice) const = 0;
  virtual void append_device_work(RecordBuffer& bytes, Kind kind, std::string_view name,
                                  const Slice& slice) const = 0;
  virtual void append_section(RecordBuffer& bytes, std::string_view label,
                              const Slice& slice) const = 0;
  virtual void append_memory(RecordBuffer& bytes, const MemoryEvent& event,
                             const Track& counter) const = 0;
  virtual void append_mark(RecordBuffer& bytes, const Mark& mark) const = 0;
  virtual void append_dual_view(RecordBuffer& bytes, const DualViewEvent& event) const = 0;
};

}  // namespace kp
