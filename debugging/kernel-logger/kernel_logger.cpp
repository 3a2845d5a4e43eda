#include <map>
#include <vector>

#include "base/reentrant_mutex.hpp"
#include "base/text/escape.hpp"
#include "base/text/format.hpp"
#include "kokkos/names.hpp"
#include "kp/output.hpp"
#include "tool-support/builtin_tool.hpp"
#include "tool-support/logs/record_buffer.hpp"

namespace kp {
namespace {

/// Prints each event at once, so that the last line before a crash names the kernel.
class KernelLogger : public Tool {
 public:
  Topics topics() const override { return topic::spans | topic::memory; }
  Topics fenced() const override { return topic::kernels | topic::regions; }

  void start(const Startup& startup) override {
    print_banner(greeting("Kernel Logger Library Initialized", startup));
  }

  void begin(const Span& span) override {
    const std::lock_guard lock(mutex_);
    if (span.kind == Kind::region) {
      regions_[span.begin.thread].push_back(shown(span.label));
      print(line("Entering profiling region: " + shown(span.label)));
    } else if (span.kind == Kind::copy) {
      print(copy_line(*span.copy));
    } else {
      print(launch_lines(span));
    }
  }

  void end(const Span& span) override {
    const std::lock_guard lock(mutex_);
    std::string text;
    if (span.kind == Kind::region) {
      std::vector<std::string>& regions = regions_[span.begin.thread];
      text = "Exiting profiling region: " + shown(span.label);
      if (!regions.empty()) regions.pop_back();
    } else if (const auto number = numbers_.extract(span.id)) {
      text = formatted("Execution of {} {} is completed.",
                       span.kind == Kind::fence ? "fence" : "kernel", number.mapped());
    }
    // Someone who looks for a hang must not be told that an unfinished span has ended.
    if (!text.empty() && span.ending != Ending::unfinished) print(line(text));
  }

  void memory(const MemoryEvent& event) override {
    print(line(formatted("{}<{}> name: {} pointer: {} size: {}",
                         event.is_free ? "Deallocate" : "Allocate", printable(event.space),
                         shown(event.label), PointerText(event.pointer).view(), event.bytes)));
  }

  void finish() override { print_banner(line("Kokkos library finalization called.")); }

 private:
  static std::string line(const std::string& text) { return "KokkosP: " + text + '\n'; }
  static std::string shown(std::string_view label) { return printable(name_or_unnamed(label)); }

  static std::string copy_line(const Copy& copy) {
    return line(
        formatted("DeepCopy<{},{}> DST(name: {} pointer: {}) SRC(name: {} pointer {}) Size: {}",
                  printable(copy.to.space), printable(copy.from.space), shown(copy.to.label),
                  PointerText(copy.to.pointer).view(), shown(copy.from.label),
                  PointerText(copy.from.pointer).view(), copy.bytes));
  }

  static std::string operation_name(Kind kind) {
    if (kind == Kind::fence) return "fence";
    return formatted("{}{} kernel", kind == Kind::single ? "" : "parallel-", kind_name(kind));
  }

  std::string launch_lines(const Span& span) {
    numbers_[span.id] = next_number_;
    std::string text = line(formatted(
        "Executing {} on device {} with unique execution identifier {}", operation_name(span.kind),
        static_cast<std::int32_t>(span.device), next_number_++));
    std::string indent;
    for (const std::string& region : regions_[span.begin.thread]) {
      text += line(indent + region);
      indent += "  ";
    }
    return text + line(indent + "    " + shown(span.label));
  }

  ReentrantMutex mutex_;
  std::map<std::uint32_t, std::vector<std::string>> regions_;  ///< By thread.
  std::map<std::uint64_t, std::uint64_t> numbers_;             ///< Printed ids, by `Span::id`.
  std::uint64_t next_number_ = 0;
};

}  // namespace
}  // namespace kp

KP_DEFINE_BUILTIN_TOOL(kp::KernelLogger, "kernel-logger",
                       "Prints each kernel, fence, region, copy and allocation as it happens.");
