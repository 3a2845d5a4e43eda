#pragma once

#include <cupti_callbacks.h>

#include <cstdint>
#include <mutex>
#include <unordered_map>

namespace kp {

/// Reads the tile of a reduction over an `MDRangePolicy` from the kernel's argument as it is
/// launched, and keeps it until the launch's record comes. Any thread may use it.
class ReductionTiles {
 public:
  /// As `cuLaunchKernel` is entered.
  void see_launch(const CUpti_CallbackData& call) noexcept;
  /// The points in the tile, or 0 if they are unknown.
  std::uint32_t take(std::uint32_t launch);

 private:
  std::mutex mutex_;
  std::unordered_map<std::uint32_t, std::uint32_t> points_by_launch_;
};

}  // namespace kp
