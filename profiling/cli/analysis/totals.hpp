#pragma once

#include "cli/analysis/summary.hpp"

namespace kp {

/// A summary's rows added up, over all its ranks.
struct Totals {
  explicit Totals(const Summary& summary);

  std::uint64_t launches = 0;
  double launch_seconds = 0;  ///< On the host, for GPU-timed kernels, less their fences.
  Tally copies;               ///< Without the fills.
  std::uint64_t copied_bytes = 0;
  Tally fills;
  std::uint64_t filled_bytes = 0;
  Tally application_fences;
  Tally kokkos_fences;
  std::uint64_t allocations = 0;
  std::uint64_t leaked_bytes = 0;

  std::uint64_t copied_or_filled_bytes() const { return byte_sum(copied_bytes, filled_bytes); }
};

}  // namespace kp
