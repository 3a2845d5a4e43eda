#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace kp {

/// How kernel times were taken.
enum class TimingMethod : std::uint8_t {
  host,     ///< All back ends are synchronous.
  fenced,   ///< Between fences.
  device,   ///< By the device itself.
  launch,   ///< Asynchronous and unfenced: these are not kernel times.
  unknown,  ///< The file does not say.
};

constexpr std::string_view method_name(TimingMethod method) {
  constexpr std::array<std::string_view, 5> names{"host", "fenced", "device", "launch", "unknown"};
  return names.at(static_cast<std::size_t>(method));
}

}  // namespace kp
