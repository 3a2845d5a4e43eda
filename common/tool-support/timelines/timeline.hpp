#pragma once

#include <array>
#include <atomic>
#include <forward_list>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "core/mpi_calls.hpp"
#include "core/roles.hpp"
#include "kokkos/back_ends.hpp"
#include "tool-support/logs/stream_file.hpp"
#include "tool-support/per_label.hpp"
#include "tool-support/timelines/lanes.hpp"
#include "tool-support/timelines/mpi_polls.hpp"
#include "tool-support/timelines/shared_zero.hpp"
#include "tool-support/timelines/trace_format.hpp"

namespace kp {

/// The base of the tools that stream every event to a trace file.
///
/// Viewers drop or stretch slices that overlap on one track without nesting. A thread's regions
/// always nest, with each other and with the spans that end in order: these share the thread's
/// track. Other spans, sections and a GPU's work go to *lanes*, tracks on which nothing overlaps.
/// So a span is written at its end, when it is known whether it nests.
///
/// Each thread appends to a buffer of its own, whose lock also guards the thread's track. Another
/// thread takes that lock only to flush, or to end one of the thread's spans.
class Timeline : public Tool,
                 public DeviceTimed,
                 public Resumable,
                 public FastListener,
                 public MpiListener {
 public:
  /// `file_name` is called once, at the first event, when all tools of the list exist.
  Timeline(std::unique_ptr<const TraceFormat> format, std::function<std::string()> file_name);

  Topics topics() const override { return topic::spans | topic::memory | topic::flushes; }
  Topics fenced() const override { return topic::kernels | topic::regions | topic::copies; }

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
  void flush() override;

 private:
  /// Further threads share the buffers, which keeps the memory bounded.
  static constexpr std::size_t buffer_count = 256;
  /// Sections and GPU streams belong to no thread. They all use this buffer, so that their tracks
  /// are declared before they are used.
  static constexpr std::size_t common_buffer = 0;

  struct LaneGroup {
    std::string name;
    Lanes lanes{};
    std::vector<std::uint32_t> track_by_lane{};
  };

  /// What a span's begin tells, and its end does not.
  struct Begun {
    Begun(std::uint64_t span_id, std::uint64_t ns) : id(span_id), earliest_ns(ns) {}

    std::uint64_t id;
    std::uint64_t earliest_ns;  ///< After all that the thread did before.
    const void* to = nullptr;   ///< The addresses of a copy.
    const void* from = nullptr;
  };

  /// Aligned, so that no two threads write to one cache line.
  struct alignas(128) Thread {
    void begin(const Span& span);
    Slice place(const Span& span, const Begun& begun);

    std::uint32_t number = 0;
    std::uint64_t latest_ns = 0;  ///< The last begin or end on its track.
    std::vector<Begun> open;      ///< By rising id.
    LaneGroup not_nested;
    PollRun polls{};  ///< Not yet written.
  };

  template <class Write>
  void append(std::uint32_t number, std::uint64_t now_ns, Write write);
  Thread* find_thread(std::uint32_t number);
  Thread& add_thread(RecordBuffer& bytes, std::uint32_t number);
  void begin_slow(const Span& span);
  void end_slow(RecordBuffer& bytes, Thread& thread, const Span& span);
  void add_poll(RecordBuffer& bytes, Thread& thread, const Span& span, const Begun& begun);
  void write_polls(RecordBuffer& bytes, Thread& thread);
  void write_all_polls();
  void settle_zero();
  void append_span(RecordBuffer& bytes, const Span& span, std::string_view name,
                   const Slice& slice) const;
  Slice place_on_lane(RecordBuffer& bytes, LaneGroup& group, std::uint64_t begin_ns,
                      std::uint64_t end_ns);
  const std::string& name_of(const Span& span, std::string& uncached);

  /// `settle_zero` may replace it, and so comes before any use on each thread.
  std::unique_ptr<const TraceFormat> format_;
  const std::string_view footer_ = format_->footer();
  SingleWriterAtomic<std::uint32_t> timed_back_end_{no_back_end};
  PerLabel<const std::string*> encoded_names_;  ///< Each is set once, and never freed.
  std::array<std::forward_list<Thread>, buffer_count> threads_by_buffer_;
  StreamFile file_;
  std::atomic<std::uint32_t> next_track_{1'000'000};  ///< Above any thread's number.
  std::atomic<bool> has_seen_polls_{false};
  const SharedZero shared_zero_;
  std::mutex zero_mutex_;
  std::atomic<bool> is_zero_settled_{false};
  // These two need no lock, since calls of `memory` come one at a time.
  std::map<std::string, Track, std::less<>> counter_by_space_;
  std::uint64_t latest_sample_ns_ = 0;
  // The lock of the common buffer guards these two.
  LaneGroup sections_{"sections"};
  std::map<std::pair<std::uint32_t, std::uint32_t>, LaneGroup> streams_;  ///< By GPU and stream.
};

}  // namespace kp
