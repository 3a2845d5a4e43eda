#include "base/text/units.hpp"

#include <array>
#include <cmath>

#include "base/text/format.hpp"

namespace kp {
namespace {

/// `value` is in the first of `units`, which is too small for fractions.
template <std::size_t count>
std::string in_best_unit(double value, double step, const std::array<const char*, count>& units) {
  std::size_t unit = 0;
  for (; value >= 999.5 && unit + 1 < count; ++unit) value /= step;
  int decimals = value >= 9.995 ? 1 : 2;
  if (unit == 0 || value >= 99.95) decimals = 0;
  return formatted("{:.{}f} {}", value, decimals, units.at(unit));
}

}  // namespace

std::string seconds_text(double seconds) {
  return seconds == 0 ? "0 s"
                      : in_best_unit(seconds * 1e9, 1000, std::array{"ns", "us", "ms", "s"});
}

std::string joules_text(double joules) {
  return in_best_unit(joules * 1e3, 1000, std::array{"mJ", "J", "kJ", "MJ", "GJ", "TJ"});
}

std::string watts_text(double watts) {
  return in_best_unit(watts * 1e3, 1000, std::array{"mW", "W", "kW", "MW"});
}

std::string bytes_text(double bytes) {
  return in_best_unit(bytes, 1024, std::array{"B", "KiB", "MiB", "GiB", "TiB", "PiB"});
}

std::string rounded_text(double value) { return formatted("{:.0f}", std::round(value)); }

std::string count_text(std::uint64_t count) {
  std::string text = std::to_string(count);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, 1, ',');
  return text;
}

std::string counted(std::uint64_t count, const std::string& noun, const std::string& plural) {
  if (count == 1) return "1 " + noun;
  return count_text(count) + ' ' + (plural.empty() ? noun + 's' : plural);
}

}  // namespace kp
