// A kernel's time does not say whether it could be faster. The GPU's counters do: they tell how
// much of its memory bandwidth and of its arithmetic the kernel used.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "kp/kind.hpp"

namespace kp {

/// What the counters say of some period of a GPU. A unit's `_seconds` are how long that unit would
/// need for its work at its peak rate, so they add up, and over `seconds` give its share of the
/// peak.
enum class Count : std::uint8_t {
  seconds,
  read_bytes,  ///< From the GPU's memory, past the caches. So is the next.
  written_bytes,
  memory_seconds,
  l2_seconds,
  l1_seconds,
  active_seconds,   ///< In which the average multiprocessor held a warp.
  compute_seconds,  ///< Of a multiprocessor's busiest pipe.
  fp64_seconds,
  // A kernel's time during the bursts of sampling, by whether the samples can tell of it.
  usable_seconds,
  too_short_seconds,
  overlapped_seconds,  ///< With work on another stream.
  shared_seconds,      ///< With another process.
  // Unlike the others, these two are not weighted by the part of the run that a burst stands for.
  samples,
  bursts,
};

/// By the value of `Count`.
constexpr std::array<std::string_view, 15> count_names{
    "seconds",        "read_bytes",        "written_bytes",
    "memory_seconds", "l2_seconds",        "l1_seconds",
    "active_seconds", "compute_seconds",   "fp64_seconds",
    "usable_seconds", "too_short_seconds", "overlapped_seconds",
    "shared_seconds", "samples",           "bursts"};

struct GpuCounts {
  /// A sample counts for a kernel only if it lies wholly inside, and a kernel shorter than three
  /// samples is mostly ramp-up and tail.
  static constexpr std::uint64_t sample_ns = 20'000;
  static constexpr std::uint64_t shortest_kernel_ns = 3 * sample_ns;

  std::array<double, count_names.size()> amounts{};

  double& operator[](Count count) { return amounts[static_cast<std::size_t>(count)]; }
  double operator[](Count count) const { return amounts[static_cast<std::size_t>(count)]; }

  void add(const GpuCounts& other, double weight) {
    for (std::size_t index = 0; index < amounts.size(); ++index)
      amounts[index] += weight * other.amounts[index];
  }
  GpuCounts& operator+=(const GpuCounts& other) {
    add(other, 1);
    return *this;
  }
};

/// By a kernel's label and kind.
using CountsByKernel = std::map<std::pair<std::string, Kind>, GpuCounts>;

}  // namespace kp
