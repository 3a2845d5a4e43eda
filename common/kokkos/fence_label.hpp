#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kp {

/// Who a fence is for. All but the first are Kokkos's own.
enum class FenceOrigin : std::uint8_t { application, copy, free, view, reduction, kokkos };

std::string_view origin_name(FenceOrigin origin);

/// A fence's label and, if it waits for a reduction's result, the label of that kernel. Encoded,
/// they are joined by a NUL byte.
struct FenceName {
  std::string_view label;
  std::string_view kernel;

  /// Replaces the contents of `encoded`, whose capacity is reused.
  void encode(std::string& encoded) const;
  static FenceName decode(std::string_view encoded);
};

}  // namespace kp
