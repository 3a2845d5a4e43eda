#pragma once

#include <cstdint>
#include <string_view>

#include "model/launch_shapes.hpp"

namespace kp {

/// One kernel, copy or memset that a GPU has run.
struct DeviceRecord {
  std::uint64_t launch = 0;  ///< The id of the call that queued it. A graph's work shares one.
  std::uint64_t begin_ns = 0;
  std::uint64_t end_ns = 0;
  std::uint32_t gpu = 0;
  std::uint32_t stream = 0;
  std::string_view name;  ///< A kernel's symbol, or words for a copy or memset.
  bool is_kernel = true;
  LaunchShape shape{};               ///< Of a kernel, if it is known.
  std::uint64_t pageable_bytes = 0;  ///< Of a copy whose host side is not pinned.
};

}  // namespace kp
