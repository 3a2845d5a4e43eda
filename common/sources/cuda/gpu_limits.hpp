#pragma once

#include <map>
#include <string>

#include "model/hardware.hpp"
#include "model/launch_shapes.hpp"

namespace kp {

/// What the driver says of one NVIDIA GPU.
struct CudaGpu {
  std::string name;
  GpuModel model;
  int major = 0;  ///< Of the compute capability, like the next.
  int minor = 0;
  std::uint32_t reserved_shared_bytes = 0;  ///< The driver's own, in each block.
  bool is_under_mps = false;                ///< Other processes' kernels may run beside ours.

  /// Fills in how many blocks of that shape fit a multiprocessor, whose shared memory the driver
  /// has set to `configured_shared_bytes`. This is what Nsight Compute calls theoretical occupancy.
  void add_occupancy(LaunchShape& shape, std::uint32_t configured_shared_bytes) const;
};

/// By CUDA's number. Empty unless the process has loaded the driver. This makes no context.
std::map<std::uint32_t, CudaGpu> cuda_gpus();

}  // namespace kp
