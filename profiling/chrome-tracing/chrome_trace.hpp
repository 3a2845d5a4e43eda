#pragma once

#include <array>

#include "base/text/escape.hpp"
#include "base/text/format.hpp"
#include "base/text/strings.hpp"
#include "kokkos/names.hpp"
#include "tool-support/timelines/trace_format.hpp"

namespace kp {

/// The Trace Event Format's JSON array, whose readers do without the closing bracket. Times are
/// exact: rounded times would make short slices coincide, or stick out of their parents.
class ChromeTrace final : public TraceFormat {
 public:
  explicit ChromeTrace(int rank) : rank_(rank) {
    for (std::size_t kind = 0; kind < type_by_kind_.size(); ++kind)
      type_by_kind_[kind] = type_members(kind_name(static_cast<Kind>(kind)), 'X');
  }

  std::string header() const override {
    return "[\n" + naming_event("process_name", 0, "rank " + std::to_string(rank_));
  }
  std::string_view footer() const override { return "]\n"; }

  std::string name_of(const Span& span) const override {
    if (span.copy == nullptr) return start_of_event(span.label);
    const Copy& copy = *span.copy;
    std::string name = start_of_event(formatted("{} SPACE {} COPYFROM {} SPACE {} LENGTH ",
                                                copy.to.label, host_or_device(copy.to.space),
                                                copy.from.label, host_or_device(copy.from.space)));
    name.pop_back();  // The quote follows the length, which differs from copy to copy.
    return name;
  }

  void append_track(RecordBuffer& bytes, const Track& track) const override {
    if (track.type == Track::Type::counter) return;  // A counter's events carry its name.
    bytes += ",\n" + naming_event("thread_name", track.number, track.name);
  }

  [[gnu::flatten]] void append_span(RecordBuffer& bytes, const Span& span, std::string_view name,
                                    const Slice& slice) const override {
    FieldWriter event(bytes, name);
    if (span.copy != nullptr) event.number(span.copy->bytes).text(" \"");
    finish_slice(event, type_of(span.kind), slice, span.ending == Ending::unfinished);
  }

  [[gnu::flatten]] void append_launch(RecordBuffer& bytes, std::string_view name,
                                      const Slice& slice) const override {
    finish_slice({bytes, name}, launch_, slice);
  }

  void append_device_work(RecordBuffer& bytes, Kind kind, std::string_view name,
                          const Slice& slice) const override {
    finish_slice({bytes, name}, kind == Kind::copy ? transfer_ : type_of(kind), slice);
  }

  void append_section(RecordBuffer& bytes, std::string_view label,
                      const Slice& slice) const override {
    finish_slice({bytes, start_of_event(label)}, section_, slice);
  }

  void append_memory(RecordBuffer& bytes, const MemoryEvent& event,
                     const Track& counter) const override {
    FieldWriter sample(bytes, start_of_event(counter.name));
    sample.text(memory_).fixed_point<3>(event.when.ns).text(pid_and_tid_).number(event.when.thread);
    sample.text(R"(, "args": {"bytes": )").number(event.live_bytes).text("}}\n").finish();
  }

  void append_mark(RecordBuffer& bytes, const Mark& mark) const override {
    FieldWriter event(bytes, start_of_event(mark.label));
    event.text(mark_).fixed_point<3>(mark.when.ns).text(pid_and_tid_).number(mark.when.thread);
    event.text(R"(, "s": "t")").text("}\n").finish();
  }

  void append_dual_view(RecordBuffer& /*bytes*/, const DualViewEvent& /*event*/) const override {}

 private:
  /// As in upstream's traces, each event has a line of its own, and so has each comma.
  static std::string start_of_event(std::string_view name) {
    return ",\n{\"name\": " + json_string(name_or_unnamed(name));
  }

  /// The members between an event's name and its time.
  static PaddedText type_members(std::string_view category, char phase) {
    return PaddedText(formatted(R"(, "cat": "[{}]", "ph": "{}", "ts": )", category, phase));
  }

  static char host_or_device(std::string_view space) {
    return starts_with(space, "H") && space_family(space) != "HIP" ? 'H' : 'D';
  }

  std::string naming_event(std::string_view what, std::uint32_t track,
                           std::string_view name) const {
    return formatted(
        R"({{"name": "{}", "ph": "M", "ts": 0, "pid": {}, "tid": {}, "args": {{"name": {}}}}})"
        "\n",
        what, rank_, track, json_string(name));
  }

  const PaddedText& type_of(Kind kind) const {
    return type_by_kind_[static_cast<std::size_t>(kind)];
  }

  void finish_slice(FieldWriter event, const PaddedText& type, const Slice& slice,
                    bool is_unfinished = false) const {
    event.text(type).fixed_point<3>(slice.begin_ns);
    event.text(R"(, "dur": )").fixed_point<3>(slice.end_ns - slice.begin_ns);
    event.text(pid_and_tid_).number(slice.track);
    if (is_unfinished) event.text(R"(, "args": {"unfinished": true})");
    event.text("}\n").finish();
  }

  const int rank_;
  const PaddedText pid_and_tid_{formatted(R"(, "pid": {}, "tid": )", rank_)};
  const PaddedText launch_ = type_members("launch", 'X');
  const PaddedText transfer_ = type_members("transfer", 'X');
  const PaddedText section_ = type_members("section", 'X');
  const PaddedText memory_ = type_members("memory", 'C');
  const PaddedText mark_ = type_members("mark", 'i');
  std::array<PaddedText, static_cast<std::size_t>(Kind::mpi) + 1> type_by_kind_;
};

}  // namespace kp
