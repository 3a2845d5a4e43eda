#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/stream_file.hpp"
#include "core/track_layout.hpp"
#include "formats/trace_format.hpp"
#include "kp/tool.hpp"

namespace kp {

/// The base of the tools that stream every event to a trace file. A span is written when it ends,
/// since only then is it known whether it nests.
class KP_API Timeline : public Tool {
 public:
  /// `file_name` is called once, at the first event, when all tools of the list exist.
  Timeline(std::unique_ptr<const TraceFormat> format, std::function<std::string()> file_name);

  Topics topics() const override { return topic::spans | topic::memory | topic::flushes; }
  Topics fenced() const override { return topic::kernels | topic::regions | topic::copies; }

  void begin(const Span& span) override;
  void end(const Span& span) override;
  void memory(const MemoryEvent& event) override;
  void section(const SectionEvent& event) override;
  void mark(const Mark& mark) override;
  void dual_view(const DualViewEvent& event) override;
  void finish() override;
  void flush() override { file_.flush(); }

 private:
  void declare_new_tracks(std::string& bytes);
  const std::string& name_of(const Span& span);

  const std::unique_ptr<const TraceFormat> format_;
  StreamFile file_;
  // The rest is used only inside `file_.append`, under its lock.
  TrackLayout layout_;
  std::vector<std::string> name_by_label_id_;
  std::string uncached_name_;
};

}  // namespace kp
