#include "chrome-tracing/chrome_trace.hpp"

#include <fmt/format.h>

#include "base/text/escape.hpp"
#include "base/text/strings.hpp"
#include "kokkos/names.hpp"
#include "tool-support/logs/short_text.hpp"

namespace kp {
namespace {

/// The members of an event that follow its name. Times are exact: rounded ones would make short
/// slices coincide, or stick out of their parents.
class Members : public ShortText {
 public:
  Members(Room& room, std::string_view category, std::string_view phase, std::uint64_t ns)
      : ShortText(room) {
    text(R"(, "cat": "[)").text(category).text(R"(]", "ph": ")").text(phase);
    text(R"(", "ts": )").fixed_point<3>(ns);
  }

  ShortText& place(int rank, std::uint32_t track) {
    text(R"(, "pid": )").number(static_cast<std::uint64_t>(rank));
    return text(R"(, "tid": )").number(track);
  }

  std::string_view end_event() { return text("}\n").view(); }
};

[[gnu::flatten]] void append_complete_event(std::string& bytes, std::string_view category, int rank,
                                            const Slice& slice, bool is_unfinished) {
  Members::Room room;
  Members members(room, category, "X", slice.begin_ns);
  members.text(R"(, "dur": )").fixed_point<3>(slice.end_ns - slice.begin_ns);
  members.place(rank, slice.track);
  if (is_unfinished) members.text(R"(, "args": {"unfinished": true})");
  bytes += members.end_event();
}

/// As upstream, each event has a line, and so has each comma.
std::string start_of_event(std::string_view name) { return ",\n{\"name\": " + json_string(name); }

std::string naming_event(std::string_view what, int rank, std::uint32_t track,
                         std::string_view name) {
  return fmt::format(
      R"({{"name": "{}", "ph": "M", "ts": 0, "pid": {}, "tid": {}, "args": {{"name": {}}}}})"
      "\n",
      what, rank, track, json_string(name));
}

char host_or_device(std::string_view space) {
  return starts_with(space, "H") && space_family(space) != "HIP" ? 'H' : 'D';
}

}  // namespace

std::string ChromeTrace::header() const {
  return "[\n" + naming_event("process_name", rank_, 0, "rank " + std::to_string(rank_));
}

std::string ChromeTrace::name_of(const Span& span) const {
  if (span.copy == nullptr) return start_of_event(name_or_unnamed(span.label));
  const Copy& copy = *span.copy;
  std::string name = start_of_event(fmt::format("{} SPACE {} COPYFROM {} SPACE {} LENGTH ",
                                                copy.to.label, host_or_device(copy.to.space),
                                                copy.from.label, host_or_device(copy.from.space)));
  name.pop_back();  // The quote follows the length, which differs from copy to copy.
  return name;
}

void ChromeTrace::append_track(std::string& bytes, const Track& track) const {
  if (track.type == Track::Type::counter) return;  // Its events name it.
  bytes.append(",\n").append(naming_event("thread_name", rank_, track.number, track.name));
}

void ChromeTrace::append_span(std::string& bytes, const Span& span, std::string_view name,
                              const Slice& slice) const {
  bytes += name;
  if (span.copy != nullptr) bytes.append(fmt::format_int(span.copy->bytes).c_str()).append(" \"");
  append_complete_event(bytes, kind_name(span.kind), rank_, slice,
                        span.ending == Ending::unfinished);
}

void ChromeTrace::append_launch(std::string& bytes, std::string_view name,
                                const Slice& slice) const {
  bytes += name;
  append_complete_event(bytes, "launch", rank_, slice, false);
}

void ChromeTrace::append_device_work(std::string& bytes, Kind kind, std::string_view name,
                                     const Slice& slice) const {
  bytes += name;
  append_complete_event(bytes, kind == Kind::copy ? "transfer" : kind_name(kind), rank_, slice,
                        false);
}

void ChromeTrace::append_section(std::string& bytes, std::string_view label,
                                 const Slice& slice) const {
  bytes += start_of_event(name_or_unnamed(label));
  append_complete_event(bytes, "section", rank_, slice, false);
}

void ChromeTrace::append_memory(std::string& bytes, const MemoryEvent& event,
                                const Track& counter) const {
  bytes += start_of_event(counter.name);
  Members::Room room;
  Members members(room, "memory", "C", event.when.ns);
  members.place(rank_, event.when.thread);
  members.text(R"(, "args": {"bytes": )").number(event.live_bytes).text("}");
  bytes += members.end_event();
}

void ChromeTrace::append_mark(std::string& bytes, const Mark& mark) const {
  bytes += start_of_event(name_or_unnamed(mark.label));
  Members::Room room;
  Members members(room, "mark", "i", mark.when.ns);
  members.place(rank_, mark.when.thread).text(R"(, "s": "t")");
  bytes += members.end_event();
}

}  // namespace kp
