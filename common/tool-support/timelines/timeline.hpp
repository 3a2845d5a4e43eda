#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/roles.hpp"
#include "kokkos/back_ends.hpp"
#include "tool-support/logs/stream_file.hpp"
#include "tool-support/timelines/trace_format.hpp"
#include "tool-support/timelines/track_layout.hpp"

namespace kp {

/// The base of the tools that stream every event to a trace file. A span is written when it ends,
/// since only then is it known whether it nests.
class KP_API Timeline : public Tool, public DeviceTimed, public Resumable, public TimedAtEnd {
 public:
  /// `file_name` is called once, at the first event, when all tools of the list exist.
  Timeline(std::unique_ptr<const TraceFormat> format, std::function<std::string()> file_name);

  Topics topics() const override { return topic::spans | topic::memory | topic::flushes; }
  Topics fenced() const override { return topic::kernels | topic::regions | topic::copies; }

  /// To spare a reading of the clock, its time may be that of the enclosing span's begin. A
  /// kernel's may come twice or, if nothing opens inside it, never.
  void begin(const Span& span) final;
  void end(const Span& span) final;
  void memory(const MemoryEvent& event) override;
  void section(const SectionEvent& event) override;
  void mark(const Mark& mark) override;
  void dual_view(const DualViewEvent& event) override;
  void device_times_start(std::uint32_t back_end) override { timed_back_end_ = back_end; }
  void device_span(const DeviceSpan& work) override;
  void finish() override;
  void resume() override { file_.reopen(); }
  void flush() override { file_.flush(); }

 private:
  void declare_new_tracks(std::string& bytes);
  void append_copy(std::string& bytes, Span span, const TrackLayout::Placed& placed);
  const std::string& name_of(const Span& span);
  const std::string& encode_name(const Span& span);

  const std::unique_ptr<const TraceFormat> format_;
  SingleWriterAtomic<std::uint32_t> timed_back_end_{no_back_end};
  StreamFile file_;
  // The rest is used only inside `file_.append`, under its lock.
  TrackLayout layout_;
  std::vector<std::string> name_by_label_id_;
  std::string uncached_name_;
};

}  // namespace kp
