#include "sources/cuda/cupti_records.hpp"

#include "kokkos/md_range.hpp"

namespace kp {
namespace {

template <class Record>
DeviceRecord with_name(const Record& record, std::string_view name) {
  return {record.correlationId,
          record.start,
          record.end,
          record.deviceId,
          record.streamId,
          name,
          record.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL};
}

std::string_view copy_name(std::uint8_t kind) {
  switch (kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
      return "CUDA memcpy to the GPU";
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
      return "CUDA memcpy to the host";
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOD:
      return "CUDA memcpy within the GPU";
    case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP:
      return "CUDA memcpy between GPUs";
    default:
      return "CUDA memcpy";
  }
}

bool is_pageable(const CUpti_ActivityMemcpy5& copy) {
  return (copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD &&
          copy.srcKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE) ||
         (copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH &&
          copy.dstKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE);
}

}  // namespace

DeviceRecord RecordReader::read_kernel(const CUpti_ActivityKernel9& kernel) {
  const auto count = [](std::int32_t number) { return static_cast<std::uint32_t>(number); };
  const char* name = kernel.name != nullptr ? kernel.name : "CUDA kernel";
  DeviceRecord record = with_name(kernel, name);
  LaunchShape& shape = record.shape;
  shape.grid = {count(kernel.gridX), count(kernel.gridY), count(kernel.gridZ)};
  shape.block = {count(kernel.blockX), count(kernel.blockY), count(kernel.blockZ)};
  shape.registers = kernel.registersPerThread;
  shape.shared_bytes = count(kernel.staticSharedMemory) + count(kernel.dynamicSharedMemory);
  shape.local_bytes = kernel.localMemoryPerThread;
  if (const MdRangeKernel kind = md_range_kernel(name); kind != MdRangeKernel::none) {
    shape.tile_points = kind == MdRangeKernel::parallel_for
                            ? static_cast<std::uint32_t>(shape.block_threads())
                            : tiles_.take(kernel.correlationId);
  }
  if (const auto gpu = gpus_.find(kernel.deviceId); gpu != gpus_.end())
    gpu->second.add_occupancy(shape, kernel.sharedMemoryExecuted);
  return record;
}

// These are CUDA 12.0's layouts, and later ones start with the same fields.
std::optional<DeviceRecord> RecordReader::read(const CUpti_Activity& activity) {
  switch (activity.kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
      return read_kernel(reinterpret_cast<const CUpti_ActivityKernel9&>(activity));
    case CUPTI_ACTIVITY_KIND_MEMCPY: {
      const auto& copy = reinterpret_cast<const CUpti_ActivityMemcpy5&>(activity);
      DeviceRecord record = with_name(copy, copy_name(copy.copyKind));
      record.pageable_bytes = is_pageable(copy) ? copy.bytes : 0;
      return record;
    }
    case CUPTI_ACTIVITY_KIND_MEMCPY2: {
      const auto& copy = reinterpret_cast<const CUpti_ActivityMemcpyPtoP4&>(activity);
      return with_name(copy, copy_name(copy.copyKind));
    }
    case CUPTI_ACTIVITY_KIND_MEMSET:
      return with_name(reinterpret_cast<const CUpti_ActivityMemset4&>(activity), "CUDA memset");
    default:
      return std::nullopt;
  }
}

}  // namespace kp
