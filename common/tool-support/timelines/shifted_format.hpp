#pragma once

#include <algorithm>
#include <memory>

#include "tool-support/timelines/trace_format.hpp"

namespace kp {

/// Another format, with an offset added to each time. A trace with no offset does not pay for it.
class ShiftedFormat final : public TraceFormat {
 public:
  ShiftedFormat(std::unique_ptr<const TraceFormat> format, std::int64_t offset_ns)
      : format_(std::move(format)), offset_ns_(offset_ns) {}

  std::string header() const override { return format_->header(); }
  std::string_view footer() const override { return format_->footer(); }
  std::string name_of(const Span& span) const override { return format_->name_of(span); }

  void append_track(RecordBuffer& bytes, const Track& track) const override {
    format_->append_track(bytes, track);
  }
  void append_span(RecordBuffer& bytes, const Span& span, std::string_view name,
                   const Slice& slice) const override {
    format_->append_span(bytes, span, name, shifted(slice));
  }
  void append_launch(RecordBuffer& bytes, std::string_view name,
                     const Slice& slice) const override {
    format_->append_launch(bytes, name, shifted(slice));
  }
  void append_device_work(RecordBuffer& bytes, Kind kind, std::string_view name,
                          const Slice& slice) const override {
    format_->append_device_work(bytes, kind, name, shifted(slice));
  }
  void append_section(RecordBuffer& bytes, std::string_view label,
                      const Slice& slice) const override {
    format_->append_section(bytes, label, shifted(slice));
  }
  void append_memory(RecordBuffer& bytes, const MemoryEvent& event,
                     const Track& counter) const override {
    format_->append_memory(bytes, shifted_event(event), counter);
  }
  void append_mark(RecordBuffer& bytes, const Mark& mark) const override {
    format_->append_mark(bytes, shifted_event(mark));
  }
  void append_dual_view(RecordBuffer& bytes, const DualViewEvent& event) const override {
    format_->append_dual_view(bytes, shifted_event(event));
  }

 private:
  std::uint64_t shifted(std::uint64_t ns) const {
    return static_cast<std::uint64_t>(
        std::max<std::int64_t>(static_cast<std::int64_t>(ns) + offset_ns_, 0));
  }
  Slice shifted(const Slice& slice) const {
    return {slice.track, shifted(slice.begin_ns), shifted(slice.end_ns)};
  }
  template <class Event>
  Event shifted_event(Event event) const {
    event.when.ns = shifted(event.when.ns);
    return event;
  }

  const std::unique_ptr<const TraceFormat> format_;
  const std::int64_t offset_ns_;
};

}  // namespace kp
