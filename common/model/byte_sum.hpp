// Thousands of GPUs can copy more in a week than 64 bits hold, so sums of bytes stop at the top.
#pragma once

#include <cstdint>

namespace kp {

constexpr std::uint64_t highest_byte_sum = UINT64_MAX;

constexpr std::uint64_t byte_sum(std::uint64_t a, std::uint64_t b) {
  return a > highest_byte_sum - b ? highest_byte_sum : a + b;
}

}  // namespace kp
