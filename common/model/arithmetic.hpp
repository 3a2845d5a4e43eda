#pragma once

#include <cmath>
#include <cstdint>

namespace kp {

/// `part / whole`, or 0 if `whole` is not positive, so that no report shows `nan` or `inf`.
constexpr double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

constexpr double percent(double part, double whole) { return ratio(part, whole) * 100; }

constexpr std::uint64_t highest_byte_sum = UINT64_MAX;

/// Thousands of GPUs can copy more in a week than 64 bits hold, so sums of bytes saturate.
constexpr std::uint64_t byte_sum(std::uint64_t a, std::uint64_t b) {
  return a > highest_byte_sum - b ? highest_byte_sum : a + b;
}

inline std::uint64_t scaled_count(std::uint64_t count, double factor) {
  return static_cast<std::uint64_t>(std::llround(static_cast<double>(count) * factor));
}

/// `seconds`, rounded as a profile stores them. The rounding error of a sum depends on the order of
/// adding, and would decide ties between rows. Rounding the sum removes that error.
inline double to_nanoseconds(double seconds) { return std::round(seconds * 1e9) / 1e9; }

}  // namespace kp
