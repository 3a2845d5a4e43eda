#pragma once

#include <cstdint>

namespace kp {

constexpr std::uint32_t device_type(std::uint32_t device) { return device >> 24U; }

constexpr std::uint32_t cuda_back_end = 2;
constexpr std::uint32_t no_back_end = UINT32_MAX;

/// Whether a fence with that Kokkos device id is for all instances of its back end.
constexpr bool is_global_fence(std::uint32_t device) { return (device & 0xffffffU) == 0; }

/// Whether a Kokkos device id names Serial, OpenMP or Threads. All others are asynchronous.
constexpr bool is_host_device(std::uint32_t device) {
  constexpr std::uint32_t serial = 0;
  constexpr std::uint32_t openmp = 1;
  constexpr std::uint32_t threads = 6;
  const std::uint32_t type = device_type(device);
  return type == serial || type == openmp || type == threads;
}

}  // namespace kp
