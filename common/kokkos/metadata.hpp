// What Kokkos declares about itself as it starts, and how its releases differ.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace kp {

constexpr const char* kokkos_version_key = "Kokkos Version";  ///< Such as `4.6.1`.
constexpr const char* default_device_key = "Default Device";  ///< See `back_end_name`.

/// The tool interface of Kokkos 3.7 and 4.0, for a tool that must start before Kokkos gives its
/// own.
constexpr std::uint64_t assumed_interface_version = 20211015;

/// `Cuda` or the like, from the value of `default_device_key`, which older releases mangle.
std::string back_end_name(std::string_view default_device);

/// Kokkos 3.4 fences, but tells no tool.
bool hides_fences(const std::map<std::string, std::string>& metadata);
/// Up to 4.3, the OpenMP back end gives its scratch memory no label.
bool may_have_unlabelled_scratch(const std::map<std::string, std::string>& metadata);
/// Whether `MDRangePolicy` is known to count its tiles anew when a tool changes them.
bool recounts_tiles(std::string_view version);

}  // namespace kp
