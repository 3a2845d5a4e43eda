// How close a GPU kernel comes to the limits of the memory and of the arithmetic, by its counters.
#pragma once

#include <string_view>

#include "model/gpu_counts.hpp"

namespace kp {

enum class Bound : std::uint8_t {
  memory,
  compute,
  neither,
  // With these, the samples cannot bear any figure.
  too_short,
  overlapped,
  shared,
  few_samples,
};

/// For JSON, and then for a person.
std::string_view verdict_key(Bound verdict);
std::string_view verdict_text(Bound verdict);

/// Shares are of the unit's peak rate, while the kernel ran.
struct KernelLimits {
  /// From this share on, a unit is what holds the kernel up. Nsight Compute draws the same line.
  static constexpr double binding_share = 0.6;

  KernelLimits(const GpuCounts& counts, double gpu_seconds);

  bool has_figures() const { return verdict <= Bound::neither; }
  /// Of the busiest of the GPU's memory and its two caches.
  double memory_share() const;
  double highest_share() const;
  /// How many times as fast the kernel would be with its busiest unit at the peak. 0 if it is idle.
  double headroom() const;
  /// Such as `L2 cache`.
  std::string_view busiest_unit() const;

  Bound verdict = Bound::few_samples;
  double samples = 0;
  double read_bytes = 0;  ///< Of all calls, like the next.
  double written_bytes = 0;
  double bytes_per_second = 0;
  double bandwidth_share = 0;
  double l2_share = 0;
  double l1_share = 0;
  double compute_share = 0;
  double fp64_share = 0;
  double active_share = 0;  ///< Of the multiprocessors that held a warp.
};

}  // namespace kp
