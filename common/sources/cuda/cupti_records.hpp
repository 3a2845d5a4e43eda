#pragma once

#include <cupti_activity.h>

#include <array>
#include <optional>

#include "record/device_record.hpp"

namespace kp {

/// The kinds that `read_record` knows. CUPTI's other kind of kernel record would serialize streams.
constexpr std::array record_kinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                                  CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET};

/// Nothing for any other kind, which another part of the program may have enabled.
std::optional<DeviceRecord> read_record(const CUpti_Activity& activity);

}  // namespace kp
