#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace kp {

/// Who a fence is for. All but the first are Kokkos's own.
enum class FenceOrigin : std::uint8_t { application, copy, free, view, reduction, kokkos };

inline std::string_view origin_name(FenceOrigin origin) {
  constexpr std::array<std::string_view, 6> names{"application", "copy",      "free",
                                                  "view",        "reduction", "kokkos"};
  return names.at(static_cast<std::size_t>(origin));
}

/// A fence's label and, if it waits for a reduction's result, the label of that kernel. Encoded,
/// they are joined by a NUL byte.
struct FenceName {
  std::string_view label;
  std::string_view kernel;

  /// Replaces the contents of `encoded`, whose capacity is reused.
  void encode(std::string& encoded) const {
    encoded.assign(label);
    if (!kernel.empty()) encoded.append(1, '\0').append(kernel);
  }
  static FenceName decode(std::string_view encoded) {
    const std::size_t end = encoded.find('\0');
    if (end == std::string_view::npos) return {encoded, {}};
    return {encoded.substr(0, end), encoded.substr(end + 1)};
  }
};

}  // namespace kp
