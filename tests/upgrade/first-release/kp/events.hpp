// What a tool is told. Text lives only for the call, and is followed by a NUL byte. Times are
// nanoseconds since the tools started. Later versions add members only at the end of a struct.
#pragma once

#include <cstdint>
#include <string_view>

#include "kp/kind.hpp"

namespace kp {

struct Startup {
  int position = 0;  ///< The tool's place in the `;` list, from 0.
  std::uint64_t interface_version = 0;
};

/// When and where an event happened.
struct Moment {
  std::uint64_t ns = 0;
  std::uint32_t thread = 0;  ///< Counts from 0. A new thread may reuse the number of an ended one.
};

struct CopySide {
  std::string_view space;
  std::string_view label;
  const void* pointer = nullptr;  ///< Known only at the copy's begin.
};

struct Copy {
  CopySide to;
  CopySide from;  ///< Labelled `Scalar` in a fill.
  std::uint64_t bytes = 0;
};

/// How a span came to its end.
enum class Ending : std::uint8_t {
  in_order,      ///< It was the innermost open span of the calling thread.
  out_of_order,  ///< It overlaps other spans of its thread, or ended on another thread.
  unfinished,    ///< Its end never came. It is being closed, possibly from another thread.
};

/// A kernel, region, deep copy or fence. Each begin is followed by exactly one end.
struct Span {
  /// The `label_id` of every label past the limit on distinct labels.
  static constexpr std::uint32_t no_label_id = UINT32_MAX;

  Kind kind = Kind::region;
  Ending ending = Ending::in_order;
  bool fenced = false;         ///< Whether profiling has just fenced, for this begin or this end.
  std::string_view label;      ///< As Kokkos gave it. For a copy, the destination's.
  std::uint32_t label_id = 0;  ///< Small, and equal for equal labels: a key for caches.
  std::uint32_t device = 0;    ///< Kokkos's device id, for kernels and fences.
  std::uint64_t id = 0;        ///< The same at the begin and the end, and unique.
  Moment begin;  ///< At the end it is a little later, so as to leave out the tools' own time.
  std::uint64_t end_ns = 0;    ///< 0 at the begin.
  const Copy* copy = nullptr;  ///< Set for a copy.
};

struct MemoryEvent {
  bool is_free = false;
  bool matched = true;  ///< False for a null pointer or an unknown free: these change no total.
  std::string_view space;
  std::string_view label;
  const void* pointer = nullptr;
  std::uint64_t bytes = 0;
  std::uint64_t live_bytes = 0;  ///< In this space, after the event.
  std::uint64_t peak_bytes = 0;  ///< In this space, so far.
  Moment when;
};

/// Sections need not nest, and may stop on any thread. Each start is followed by exactly one stop.
struct SectionEvent {
  enum class Action : std::uint8_t { create, start, stop, destroy };

  Action action = Action::create;
  std::uint32_t id = 0;
  std::string_view label;
  Moment when;
  std::uint64_t start_ns = 0;  ///< For a stop: when the section started.
};

/// From `Kokkos::Profiling::markEvent`.
struct Mark {
  std::string_view label;
  Moment when;
};

struct DualViewEvent {
  bool is_sync = false;  ///< Else a side was marked as modified.
  bool on_device = false;
  std::string_view label;
  const void* pointer = nullptr;
  Moment when;
};

}  // namespace kp
