#pragma once

#include <cstdint>
#include <stdexcept>

namespace kp {

/// Input that cannot be read. The message gives the cause; the caller knows the file.
class FormatError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Whether a file may state this time: from a picosecond to thousands of ranks times years, or 0.
constexpr bool is_plausible_seconds(double seconds) {
  return seconds == 0 || (seconds >= 1e-12 && seconds <= 1e13);
}

/// Likewise: a million ranks that launch a kernel every ten microseconds, for over a week.
constexpr bool is_plausible_calls(std::uint64_t calls) { return calls <= 100'000'000'000'000'000; }

}  // namespace kp
