#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "model/arithmetic.hpp"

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
  double busy_margin_seconds = 0;  ///< As `metric::gpu_margin_seconds`.

  DeviceUse& operator+=(const DeviceUse& other) {
    busy_seconds += other.busy_seconds;
    busy_margin_seconds += other.busy_margin_seconds;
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

  /// Multiplies all times and operations.
  void scale(double factor) {
    busy_seconds *= factor;
    busy_margin_seconds *= factor;
    if (kernel_seconds) *kernel_seconds *= factor;
    for (auto& [number, gpu] : gpus) {
      gpu.busy_seconds *= factor;
      for (auto& [id, stream] : gpu.streams)
        stream = {scaled_count(stream.operations, factor), stream.seconds * factor};
    }
  }
};

/// The bursts in which the GPUs were timed. If there are any, all GPU times are estimates.
struct GpuBursts {
  std::uint64_t count = 0;
  double seconds = 0;      ///< Of the bursts.
  double run_seconds = 0;  ///< Of the ranks that had bursts, even if the profile is then cut.

  GpuBursts& operator+=(const GpuBursts& other) {
    count += other.count;
    seconds = to_nanoseconds(seconds + other.seconds);
    run_seconds = to_nanoseconds(run_seconds + other.run_seconds);
    return *this;
  }
};

}  // namespace kp
