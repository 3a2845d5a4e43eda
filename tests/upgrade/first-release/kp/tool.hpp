#pragma once

#include <string_view>

#include "kp/api.hpp"
#include "kp/events.hpp"

namespace kp {

/// A set of the frequent events: any of the constants in `topic`, joined by `|`.
using Topics = unsigned;

namespace topic {
constexpr Topics none = 0;
constexpr Topics kernels = 1U << 0U;
constexpr Topics regions = 1U << 1U;
constexpr Topics copies = 1U << 2U;
constexpr Topics fences = 1U << 3U;  ///< Never those that profiling itself causes.
constexpr Topics memory = 1U << 4U;
constexpr Topics flushes = 1U << 5U;
constexpr Topics spans = kernels | regions | copies | fences;
}  // namespace topic

/// The base of every tool. Override what you need, and name the class in `KP_DEFINE_TOOL`.
///
/// Events come from the application's threads, several at once; only `memory` and `section` calls
/// are made one at a time. A tool that throws gets one message and no further calls. A tool is
/// never destroyed, and must not rely on statics that are: `finish` may run after `main`.
class KP_API Tool {
 public:
  Tool() = default;
  Tool(const Tool&) = delete;
  Tool& operator=(const Tool&) = delete;
  virtual ~Tool();

  // Built tools depend on the order of these functions.

  /// Which calls of `begin`, `end`, `memory` and `flush` the tool gets. It gets all the others.
  virtual Topics topics() const { return topic::none; }
  /// The spans whose timing needs a fence on a GPU. `KOKKOS_TOOLS_GLOBALFENCES` overrides this.
  virtual Topics fenced() const { return topic::none; }

  /// Kokkos has started. Events can precede this, and a tool set up after Kokkos never gets it.
  virtual void start(const Startup& /*startup*/) {}
  /// The words of `--kokkos-tools-args`, as Kokkos passes them. May come more than once.
  virtual void arguments(int /*count*/, char** /*words*/) {}
  virtual void metadata(std::string_view /*key*/, std::string_view /*value*/) {}

  virtual void begin(const Span& /*span*/) {}
  virtual void end(const Span& /*span*/) {}
  virtual void memory(const MemoryEvent& /*event*/) {}
  virtual void section(const SectionEvent& /*event*/) {}
  virtual void mark(const Mark& /*mark*/) {}
  virtual void dual_view(const DualViewEvent& /*event*/) {}

  /// Called once, at `Kokkos::finalize` or else at exit, after all that was open has been closed.
  virtual void finish() {}

  /// Write out what is buffered. Comes every second and before a signal ends the run, on kp's own
  /// thread, and so during any other call or after `finish`. That thread may also make the calls
  /// of `end`, `section` and `finish` with which the run ends.
  virtual void flush() {}
};

}  // namespace kp
