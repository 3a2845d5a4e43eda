#pragma once

#include <cstdint>

namespace kp {

/// Whether a Kokkos device id names Serial, OpenMP or Threads. All others are asynchronous.
constexpr bool is_host_device(std::uint32_t device) {
  constexpr std::uint32_t serial = 0;
  constexpr std::uint32_t openmp = 1;
  constexpr std::uint32_t threads = 6;
  const std::uint32_t type = device >> 24U;
  return type == serial || type == openmp || type == threads;
}

}  // namespace kp
