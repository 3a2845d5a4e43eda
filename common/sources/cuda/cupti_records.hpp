#pragma once

#include <cupti_activity.h>

#include <array>
#include <optional>

#include "record/device_record.hpp"
#include "sources/cuda/gpu_limits.hpp"
#include "sources/cuda/reduction_tiles.hpp"

namespace kp {

/// Turns CUPTI's activity records into kp's.
class RecordReader {
 public:
  /// Those that `read` knows. CUPTI's other kind of kernel record would serialize streams.
  static constexpr std::array kinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                    CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
                                    CUPTI_ACTIVITY_KIND_MEMSET};

  /// Nothing for any other kind, which another part of the program may have enabled.
  std::optional<DeviceRecord> read(const CUpti_Activity& activity);

  const std::map<std::uint32_t, CudaGpu>& gpus() const { return gpus_; }
  ReductionTiles& tiles() { return tiles_; }

 private:
  DeviceRecord read_kernel(const CUpti_ActivityKernel9& kernel);

  const std::map<std::uint32_t, CudaGpu> gpus_ = cuda_gpus();
  ReductionTiles tiles_;
};

}  // namespace kp
