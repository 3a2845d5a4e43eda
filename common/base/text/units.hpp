// Quantities as people read them, to three significant digits.
#pragma once

#include <cstdint>
#include <string>

namespace kp {

/// Such as `12.3 ms`, `1.00 s` or `4321 s`.
std::string seconds_text(double seconds);

/// Such as `512 B` or `153 MiB`.
std::string bytes_text(double bytes);
inline std::string bytes_text(std::uint64_t bytes) {
  return bytes_text(static_cast<double>(bytes));
}

/// Such as `12.3 kJ` and `350 W`.
std::string joules_text(double joules);
std::string watts_text(double watts);

/// Exact, such as `1,184`.
std::string count_text(std::uint64_t count);

/// Such as `1 call` or `1,184 calls`. The plural is `noun` and an `s`, unless it is given.
std::string counted(std::uint64_t count, const std::string& noun, const std::string& plural = "");

/// The digits of the nearest whole number, even where no integer type holds it.
std::string rounded_text(double value);

}  // namespace kp
