// Kokkos's back ends, and the device id that it passes with each kernel and fence.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace kp {

struct BackEnd {
  std::string_view name;  ///< The execution space's `name()`.
  std::uint32_t type;     ///< Its `DeviceType`, which is the top byte of a device id.
  bool is_asynchronous;   ///< Whether a kernel may still be running after its end callback.
  /// If `kp/<module>.so` is beside the core, its `DeviceMonitor` times the kernels.
  std::string_view module{};
  /// The platform's name for messages, if that module is part of kp. Its absence is then a fault.
  std::string_view supported_as{};
};

/// From Kokkos_Profiling_Interface.hpp of 3.7 to 5.2. So far, no release has renumbered a type.
constexpr std::array<BackEnd, 10> back_ends{{
    {"Serial", 0, false},
    {"OpenMP", 1, false},
    {"Cuda", 2, true, "cuda", "CUDA"},
    {"HIP", 3, true, "hip"},
    {"OpenMPTarget", 4, true},
    {"HPX", 5, true},
    {"Threads", 6, false},
    {"SYCL", 7, true, "sycl"},
    {"OpenACC", 8, true},
    {"NextSilicon", 9, true},
}};

/// A newer back end counts as asynchronous, since a missing fence would give wrong times.
constexpr BackEnd unknown_back_end{"", UINT8_MAX, true};
/// In place of a type.
constexpr std::uint32_t no_back_end = UINT32_MAX;

constexpr std::uint32_t device_type(std::uint32_t device) { return device >> 24U; }
constexpr std::uint32_t any_device_of(const BackEnd& back_end) { return back_end.type << 24U; }
/// Whether a fence with that device id is for all instances of its back end.
constexpr bool is_global_fence(std::uint32_t device) { return (device & 0xffffffU) == 0; }

constexpr BackEnd back_end_of(std::uint32_t device) {
  for (const BackEnd& back_end : back_ends) {
    if (back_end.type == device_type(device)) return back_end;
  }
  return unknown_back_end;
}

constexpr BackEnd back_end_named(std::string_view name) {
  for (const BackEnd& back_end : back_ends) {
    if (back_end.name == name) return back_end;
  }
  return unknown_back_end;
}

/// The fast path asks this, so it tests a mask and does not search the table.
inline bool is_host_device(std::uint32_t device) {
  constexpr std::uint64_t host_types = [] {
    std::uint64_t mask = 0;
    for (const BackEnd& back_end : back_ends)
      mask |= back_end.is_asynchronous ? 0 : std::uint64_t{1} << back_end.type;
    return mask;
  }();
  return device_type(device) < 64 && (host_types >> device_type(device) & 1U) != 0;
}

}  // namespace kp
