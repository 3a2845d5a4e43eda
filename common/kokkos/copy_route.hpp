#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "kokkos/kokkos_labels.hpp"

namespace kp {

/// What tells one deep copy from another. Encoded, it serves as the copy's label: the four fields
/// are joined by NUL bytes, which no Kokkos label can hold.
struct CopyRoute {
  std::string_view to_space;
  std::string_view from_space;
  std::string_view to;
  std::string_view from;

  bool is_fill() const { return is_scalar_side(from); }

  /// Replaces the contents of `label`, whose capacity is reused.
  void encode(std::string& label) const;

  /// Nothing for the marked label that stands for all routes past a limit.
  static std::optional<CopyRoute> decode(std::string_view label);
  /// As `decode`, but that marked label becomes the destination.
  static CopyRoute of(std::string_view label) {
    return decode(label).value_or(CopyRoute{"", "", label, ""});
  }
};

}  // namespace kp
