#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace kp {

/// Kernels, copies and memsets on one stream of a GPU.
struct StreamUse {
  std::uint64_t operations = 0;
  double seconds = 0;
};

struct GpuUse {
  /// The id under which the streams past the limit are counted together.
  static constexpr std::uint32_t other_streams = UINT32_MAX;

  std::uint64_t ranks = 0;  ///< How many of the processes that are added up here used it.
  double busy_seconds = 0;  ///< While any of its streams ran.
  std::map<std::uint32_t, StreamUse> streams;
};

inline std::string stream_name(std::uint32_t id) {
  return id == GpuUse::other_streams ? "other streams" : "stream " + std::to_string(id);
}

inline std::string stream_name(std::uint32_t gpu, std::uint32_t id) {
  return "GPU " + std::to_string(gpu) + ", " + stream_name(id);
}

/// What a process did on its GPUs, by their own account. Empty unless they timed the run.
struct DeviceUse {
  double busy_seconds = 0;  ///< While any GPU ran.
  std::map<std::uint32_t, GpuUse> gpus;
  /// While any GPU ran a kernel. The first release's profiles do not say.
  std::optional<double> kernel_seconds{};

  DeviceUse& operator+=(const DeviceUse& other) {
    busy_seconds += other.busy_seconds;
    if (other.kernel_seconds) kernel_seconds = kernel_seconds.value_or(0) + *other.kernel_seconds;
    for (const auto& [number, added] : other.gpus) {
      GpuUse& gpu = gpus[number];
      gpu.ranks += added.ranks;
      gpu.busy_seconds += added.busy_seconds;
      for (const auto& [id, stream] : added.streams) {
        gpu.streams[id].operations += stream.operations;
        gpu.streams[id].seconds += stream.seconds;
      }
    }
    return *this;
  }
};

}  // namespace kp
