#include "formats/chrome_trace.hpp"

#include <fmt/compile.h>

#include <array>

#include "formats/escape.hpp"
#include "model/names.hpp"
#include "model/strings.hpp"

namespace kp {
namespace {

// As upstream, each event has a line, and so has each comma.
constexpr std::string_view next_event = ",\n{\"name\": ";

/// The members of an event that follow its name. They have a bounded length, so they are put
/// together on the stack, and the file's buffer grows once for them all.
class Members {
 public:
  Members(std::string_view category, std::string_view phase, std::uint64_t ns) {
    text(R"(, "cat": "[)").text(category).text(R"(]", "ph": ")").text(phase);
    text(R"(", "ts": )").microseconds(ns);
  }

  Members& text(std::string_view part) {
    size_ += part.copy(&line_[size_], part.size());
    return *this;
  }

  Members& number(std::uint64_t value) {
    const char* end = fmt::format_to(&line_[size_], FMT_COMPILE("{}"), value);
    size_ = static_cast<std::size_t>(end - line_.data());
    return *this;
  }

  /// Exact: rounded times would make short slices coincide, or stick out of their parents.
  Members& microseconds(std::uint64_t ns) {
    number(ns / 1000).number(1000 + ns % 1000);
    line_[size_ - 4] = '.';  // In place of the 1 that kept the leading zeros.
    return *this;
  }

  Members& place(int rank, std::uint32_t track) {
    text(R"(, "pid": )").number(static_cast<std::uint64_t>(rank));
    return text(R"(, "tid": )").number(track);
  }

  void end_event(std::string& bytes) {
    text("}\n");
    bytes.append(line_.data(), size_);
  }

 private:
  std::array<char, 256> line_;
  std::size_t size_ = 0;
};

void append_complete_event(std::string& bytes, std::string_view category, int rank,
                           const Slice& slice, bool is_unfinished) {
  Members members(category, "X", slice.begin_ns);
  members.text(R"(, "dur": )").microseconds(slice.end_ns - slice.begin_ns).place(rank, slice.track);
  if (is_unfinished) members.text(R"(, "args": {"unfinished": true})");
  members.end_event(bytes);
}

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
  if (span.copy == nullptr) return json_string(name_or_unnamed(span.label));
  const Copy& copy = *span.copy;
  std::string name = json_string(fmt::format("{} SPACE {} COPYFROM {} SPACE {} LENGTH ",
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
  bytes.append(next_event).append(name);
  if (span.copy != nullptr) bytes.append(fmt::format_int(span.copy->bytes).c_str()).append(" \"");
  append_complete_event(bytes, kind_name(span.kind), rank_, slice,
                        span.ending == Ending::unfinished);
}

void ChromeTrace::append_section(std::string& bytes, std::string_view label,
                                 const Slice& slice) const {
  bytes.append(next_event).append(json_string(name_or_unnamed(label)));
  append_complete_event(bytes, "section", rank_, slice, false);
}

void ChromeTrace::append_memory(std::string& bytes, const MemoryEvent& event,
                                const Track& counter) const {
  bytes.append(next_event).append(json_string(counter.name));
  Members members("memory", "C", event.when.ns);
  members.place(rank_, event.when.thread);
  members.text(R"(, "args": {"bytes": )").number(event.live_bytes).text("}").end_event(bytes);
}

void ChromeTrace::append_mark(std::string& bytes, const Mark& mark) const {
  bytes.append(next_event).append(json_string(name_or_unnamed(mark.label)));
  Members members("mark", "i", mark.when.ns);
  members.place(rank_, mark.when.thread).text(R"(, "s": "t")").end_event(bytes);
}

}  // namespace kp
