// Checks that a program's cost grows no faster than its job, by running it on a job and on one that
// is doubled twice. Times would vary with the machine's load, so this counts instructions and
// bytes.
#pragma once

#include <functional>

#include "support/sandbox.hpp"

namespace kp::test {

/// The cost may grow with the job's size to this power.
enum class Growth : std::uint8_t { linear = 1, quadratic, cubic };

struct ScaledRun {
  /// The command for a job of that size. It must succeed.
  std::function<std::vector<std::string>(unsigned)> command;
  Environment environment;
  unsigned size = 0;  ///< The smaller job's.
  Growth allowed = Growth::linear;
};

constexpr unsigned larger_job_factor = 4;

/// Counts each function's instructions with Valgrind. In the total, a loop that is quadratic would
/// hide behind all the linear work, unless the jobs were far larger.
void expect_work_in_proportion(const ScaledRun& run);

/// Counts the most bytes that are on the heap at once, less those for a job of size 0.
void expect_memory_in_proportion(const ScaledRun& run);

}  // namespace kp::test
