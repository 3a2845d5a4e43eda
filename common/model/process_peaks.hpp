#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

namespace kp {

/// The ranks' peaks of physical memory, in units of 1024 bytes.
struct ProcessPeaks {
  std::uint64_t ranks = 0;
  std::uint64_t min = 0;
  std::uint64_t sum = 0;
  std::uint64_t max = 0;

  static ProcessPeaks of(std::uint64_t kb) { return {1, kb, kb, kb}; }

  /// Both have a rank.
  ProcessPeaks& operator+=(const ProcessPeaks& other) {
    ranks += other.ranks;
    min = std::min(min, other.min);
    sum += other.sum;
    max = std::max(max, other.max);
    return *this;
  }

  /// As upstream's tools print it.
  std::string line() const {
    return "  Max: " + std::to_string(max) + ", Min: " + std::to_string(min) +
           ", Ave: " + std::to_string(sum / ranks) + " kB\n";
  }
};

}  // namespace kp
