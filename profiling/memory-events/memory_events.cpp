#include "core/roles.hpp"
#include "kp/output.hpp"
#include "tool-support/builtin_tool.hpp"
#include "tool-support/logs/memory_logs.hpp"
#include "tool-support/logs/space_usage_log.hpp"
#include "tool-support/logs/stream_file.hpp"

namespace kp {
namespace {

class MemoryEvents : public Tool, public Resumable {
 public:
  Topics topics() const override { return topic::regions | topic::memory | topic::flushes; }
  Topics fenced() const override { return topic::regions; }

  void start(const Startup& startup) override {
    print_banner("KokkosP: MemoryEvents loaded (sequence: " + std::to_string(startup.position) +
                 ", version: " + std::to_string(startup.interface_version) + ")\n");
  }

  void begin(const Span& region) override {
    const std::uint64_t ns = region.begin.ns;
    events_.append(ns, [&](std::string& text) { append_region_push(text, ns, region.label); });
  }

  void end(const Span& region) override {
    const std::uint64_t ns = region.end_ns;
    events_.append(ns, [&](std::string& text) { append_region_pop(text, ns); });
  }

  void memory(const MemoryEvent& event) override {
    events_.append(event.when.ns, [&](std::string& text) { append_mem_event(text, event); });
    // The allocation that gets a job killed is the one that its log must show.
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
  StreamFile events_{process_name() + ".mem_events", std::string(mem_events_header)};
  SpaceUsageLog usage_;
};

}  // namespace
}  // namespace kp

KP_DEFINE_BUILTIN_TOOL(
    kp::MemoryEvents, "memory-events",
    "Logs each allocation, free and region to <host>-<pid>.mem_events, and each\n"
    "  space's usage to <host>-<pid>-<space>.memspace_usage.");
