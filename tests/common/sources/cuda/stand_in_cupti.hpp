// How a test plays the driver and the GPU behind the stand-in for CUPTI.
#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

namespace kp::test {

inline bool is_made_to_fail(std::string_view function) {
  const char* failing = std::getenv("STAND_IN_FAILS");
  return failing != nullptr && function == failing;
}

struct GpuWork {
  enum class Type : std::uint8_t { kernel, copy_to_gpu, peer_copy, memset, other };

  std::uint32_t launch = 0;
  /// After the library was loaded, on the clock that the tool gave it.
  std::uint64_t begin_us = 0;
  std::uint64_t length_us = 0;
  std::uint32_t stream = 7;
  std::uint32_t gpu = 0;
  const char* name = "_Z13kokkos_kernelv";
  Type type = Type::kernel;
  bool has_ended = true;  ///< If not, only a forced flush gives its record, which has no times.
  std::array<std::int32_t, 3> grid{};
  std::array<std::int32_t, 3> block{};
  std::uint16_t registers = 32;
  std::int32_t shared_bytes = 0;
  std::uint64_t pageable_bytes = 0;
};

struct StandInGpu {
  /// A call of the driver's function of that name. Returns its correlation id.
  std::uint32_t (*call)(const char* function);
  /// `cuLaunchKernel`, for a kernel with one argument.
  std::uint32_t (*launch_with)(const char* symbol, void* argument);
  /// Puts a record into the buffer, which is handed over on another thread when it is full.
  void (*record)(const GpuWork& work);
  void (*drop)(std::uint64_t records);
  void (*set_next_id)(std::uint32_t id);
  /// Whether there is a subscriber, or any kind of record is enabled.
  bool (*is_attached)();
  /// A fatal error, after which CUPTI has shut down. Null if the headers know of none.
  void (*fail)(const char* message);
  /// Calls of `cuptiFinalize`, which aborts if work was queued since the last `cuCtxSynchronize`.
  int (*detachments)();
  /// In nanoseconds on the tool's clock, what `GpuWork::begin_us` counts from.
  std::uint64_t (*origin_ns)();
};

/// Some samples in a row, of 20 us each.
struct CounterStretch {
  int samples = 0;
  /// Of each sample, by a part of the metric's name. The others are 0.
  std::map<std::string, double> values{};
};

struct StandInCounters {
  /// Waits until the tool starts a burst, which then lasts until `end_burst`.
  void (*await_burst)();
  /// The first sample begins at that time on the tool's clock.
  void (*end_burst)(std::uint64_t begin_ns, const std::vector<CounterStretch>& stretches);
};

}  // namespace kp::test
