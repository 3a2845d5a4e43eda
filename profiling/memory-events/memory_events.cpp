#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "base/text/escape.hpp"
#include "core/roles.hpp"
#include "kokkos/names.hpp"
#include "kp/output.hpp"
#include "tool-support/builtin_tool.hpp"
#include "tool-support/logs/memory_columns.hpp"
#include "tool-support/logs/space_usage_log.hpp"
#include "tool-support/logs/stream_file.hpp"

namespace kp {
namespace {

constexpr const char* header =
    "# Memory Events\n"
    "# Time     Ptr                  Size        MemSpace      Op         Name\n";

/// Appends a blank, and as many more as align a field of that length to the right of its column.
FieldWriter& pad(FieldWriter& line, std::size_t length, std::size_t width) {
  constexpr std::size_t most_blanks = 32;
  std::memset(line.end(), ' ', most_blanks);
  return line.advance_to(line.end() + 1 + width - std::min(width, length));
}

[[gnu::noinline]] void append_label(RecordBuffer& text, std::string_view label) {
  if (!label.empty() && is_plain_ascii(label)) {
    text += label;
  } else {
    text += printable(name_or_unnamed(label));
  }
}

bool needs_no_escaping(std::string_view space) {
  return !space.empty() && std::all_of(space.begin(), space.end(),
                                       [](char byte) { return byte > ' ' && byte <= '~'; });
}

[[gnu::flatten]] void append_mem_event(RecordBuffer& text, const MemoryEvent& event) {
  const PointerText pointer(event.pointer);
  const fmt::format_int bytes(
      static_cast<std::int64_t>(event.is_free ? 0 - event.bytes : event.bytes));
  const std::string escaped =
      needs_no_escaping(event.space) ? std::string() : space_column(event.space);
  const std::string_view space = escaped.empty() ? event.space : escaped;
  FieldWriter line = start_line(text, event.when.ns);
  pad(line, pointer.view().size(), 16).text(pointer.view());
  pad(line, bytes.size(), 14).text({bytes.data(), bytes.size()});
  pad(line, space.size(), 16).finish() += space;
  text += event.is_free ? " DeAllocate " : " Allocate   ";
  append_label(text, event.label);
  text += "\n";
}

class MemoryEvents : public Tool, public Resumable {
 public:
  Topics topics() const override { return topic::regions | topic::memory | topic::flushes; }
  Topics fenced() const override { return topic::regions; }

  void start(const Startup& startup) override {
    print_banner("KokkosP: MemoryEvents loaded (sequence: " + std::to_string(startup.position) +
                 ", version: " + std::to_string(startup.interface_version) + ")\n");
  }

  void begin(const Span& region) override {
    events_.append(region.begin.ns, [&](RecordBuffer& text) {
      start_line(text, region.begin.ns).text(" PushRegion ").finish();
      append_label(text, region.label);
      text += " {\n";
    });
  }

  void end(const Span& region) override {
    events_.append(region.end_ns, [&](RecordBuffer& text) {
      start_line(text, region.end_ns).text(" } PopRegion \n").finish();
    });
  }

  void memory(const MemoryEvent& event) override {
    events_.append(event.when.ns, [&](RecordBuffer& text) { append_mem_event(text, event); });
    // A large allocation may get the job killed, and the log must then show it.
    constexpr std::uint64_t large_bytes = 1U << 20U;
    if (!event.is_free && event.bytes >= large_bytes) events_.flush();
    usage_.add(event);
  }

  void finish() override {
    events_.close();
    usage_.close();
  }

  void resume() override {
    events_.reopen();
    usage_.reopen();
  }

  void flush() override {
    events_.flush();
    usage_.flush();
  }

 private:
  StreamFile events_{process_name() + ".mem_events", header};
  SpaceUsageLog usage_;
};

}  // namespace
}  // namespace kp

KP_DEFINE_BUILTIN_TOOL(
    kp::MemoryEvents, "memory-events",
    "Logs each allocation, free and region to <host>-<pid>.mem_events, and each\n"
    "  space's usage to <host>-<pid>-<space>.memspace_usage.");
