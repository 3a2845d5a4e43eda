// What Kokkos declares about itself as it starts, and how its releases differ.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <string>

#include "base/text/strings.hpp"
#include "kokkos/names.hpp"

namespace kp {

constexpr const char* kokkos_version_key = "Kokkos Version";  ///< Such as `4.6.1`.
constexpr const char* default_device_key = "Default Device";

/// The tool interface of Kokkos 3.7 and 4.0, for a tool that must start before Kokkos calls init.
constexpr std::uint64_t assumed_interface_version = 20211015;

/// `Cuda` or the like, from the value of `default_device_key`, which older releases mangle.
inline std::string back_end_name(std::string_view default_device) {
  const std::string type = display_name(default_device);
  return type.substr(type.rfind(':') + 1);
}

using KokkosRelease = std::array<long long, 3>;

inline KokkosRelease kokkos_release(std::string_view version) {
  const std::vector<std::string_view> parts = split(version, '.');
  KokkosRelease release{};
  for (std::size_t index = 0; index < std::min(parts.size(), release.size()); ++index)
    release[index] = parse_integer(parts[index]).value_or(0);
  return release;
}

/// Kokkos 3.4 fences, but tells no tool.
inline bool hides_fences(const std::map<std::string, std::string>& metadata) {
  const auto version = metadata.find(kokkos_version_key);
  return version != metadata.end() && starts_with(version->second, "3.4.");
}

/// Up to 4.3, the OpenMP back end gives its scratch memory no label.
inline bool may_have_unlabelled_scratch(const std::map<std::string, std::string>& metadata) {
  const auto value_of = [&](const char* key) {
    return metadata.count(key) > 0 ? metadata.at(key) : "";
  };
  const std::string version = value_of(kokkos_version_key);
  return split(version, '.').size() >= 2 && kokkos_release(version) < KokkosRelease{4, 4, 0} &&
         !contains(value_of(default_device_key), "Serial");
}

/// Whether `MDRangePolicy` is known to count its tiles anew when a tool changes them.
inline bool recounts_tiles(std::string_view version) {
  return kokkos_release(version) >= KokkosRelease{5, 2, 2};
}

}  // namespace kp
