#include "sources/cuda/cupti_records.hpp"

namespace kp {
namespace {

template <class Record>
DeviceRecord with_name(const Record& record, std::string_view name) {
  return {record.correlationId, record.start, record.end, record.deviceId, record.streamId, name};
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

}  // namespace

// These are CUDA 12.0's layouts. Later ones start with the same fields.
std::optional<DeviceRecord> read_record(const CUpti_Activity& activity) {
  switch (activity.kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL: {
      const auto& kernel = reinterpret_cast<const CUpti_ActivityKernel9&>(activity);
      return with_name(kernel, kernel.name != nullptr ? kernel.name : "CUDA kernel");
    }
    case CUPTI_ACTIVITY_KIND_MEMCPY: {
      const auto& copy = reinterpret_cast<const CUpti_ActivityMemcpy5&>(activity);
      return with_name(copy, copy_name(copy.copyKind));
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
