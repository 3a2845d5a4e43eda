// Each process counts time from its own start, so the timelines of a job's ranks do not line up.
// A trace may not call MPI or make ranks wait. So the first rank puts a wall-clock time into the
// output folder, and all count from that.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "kp/tool.hpp"

namespace kp {

class SharedZero {
 public:
  /// Reads the environment, which a later call on another thread must not.
  SharedZero();

  /// What `timeline` must add to its times. Nothing for a process that is alone, for a trace with
  /// neither the profile nor `kp run`, and after a warning. Call it at the first event: the clock
  /// does not run before that.
  std::optional<std::int64_t> offset_ns(const Tool& timeline) const;

 private:
  std::filesystem::path link_;  ///< Empty unless there may be other ranks.
  bool is_under_kp_run_ = false;
};

}  // namespace kp
