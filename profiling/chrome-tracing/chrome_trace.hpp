#pragma once

#include "tool-support/timelines/trace_format.hpp"

namespace kp {

/// The Trace Event Format's JSON array, whose readers do without the closing bracket.
class ChromeTrace final : public TraceFormat {
 public:
  explicit ChromeTrace(int rank) : rank_(rank) {}

  std::string header() const override;
  std::string_view footer() const override { return "]\n"; }
  std::string name_of(const Span& span) const override;

  void append_track(std::string& bytes, const Track& track) const override;
  void append_span(std::string& bytes, const Span& span, std::string_view name,
                   const Slice& slice) const override;
  void append_launch(std::string& bytes, std::string_view name, const Slice& slice) const override;
  void append_device_work(std::string& bytes, Kind kind, std::string_view name,
                          const Slice& slice) const override;
  void append_section(std::string& bytes, std::string_view label,
                      const Slice& slice) const override;
  void append_memory(std::string& bytes, const MemoryEvent& event,
                     const Track& counter) const override;
  void append_mark(std::string& bytes, const Mark& mark) const override;
  void append_dual_view(std::string& /*bytes*/, const DualViewEvent& /*event*/) const override {}

 private:
  const int rank_;
};

}  // namespace kp
