#pragma once

#include <cstdint>
#include <string_view>

#include "core/mpi_calls.hpp"
#include "tool-support/timelines/trace_format.hpp"

namespace kp {

/// A thread can poll ten million times a second, and a slice for each call would fill the disk.
/// So polls that closely follow each other make one slice, which is left out if it is short.
struct PollRun {
  static constexpr std::string_view label = "MPI polling";
  static constexpr std::uint64_t longest_pause_ns = 10'000;
  static constexpr std::uint64_t shortest_shown_ns = 10'000;

  bool is_worth_showing() const { return slice.end_ns - slice.begin_ns >= shortest_shown_ns; }

  Slice slice;  ///< Empty if there is no run.
};

}  // namespace kp
