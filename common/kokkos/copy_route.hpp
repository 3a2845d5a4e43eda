#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "base/text/strings.hpp"
#include "kokkos/kokkos_labels.hpp"

namespace kp {

/// The spaces and Views of a deep copy. Encoded, it serves as the copy's label: the four fields
/// are joined by NUL bytes, which no Kokkos label can hold.
struct CopyRoute {
  std::string_view to_space;
  std::string_view from_space;
  std::string_view to;
  std::string_view from;

  bool is_fill() const { return is_scalar_side(from); }

  /// Replaces the contents of `label`, whose capacity is reused.
  void encode(std::string& label) const {
    label.assign(to_space);
    for (const std::string_view field : {from_space, to, from}) {
      label += '\0';
      label += field;
    }
  }

  bool is_encoded_as(std::string_view label) const {
    const auto takes = [&](std::string_view field) {
      if (label.size() <= field.size() || label[field.size()] != '\0' || !starts_with(label, field))
        return false;
      label.remove_prefix(field.size() + 1);
      return true;
    };
    return takes(to_space) && takes(from_space) && takes(to) && label == from;
  }

  /// Nothing for the marked label that stands for all routes past a limit.
  static std::optional<CopyRoute> decode(std::string_view label) {
    if (label.find('\0') == std::string_view::npos) return std::nullopt;
    CopyRoute route;
    for (std::string_view* field : {&route.to_space, &route.from_space, &route.to, &route.from}) {
      *field = label.substr(0, label.find('\0'));
      label.remove_prefix(std::min(label.size(), field->size() + 1));
    }
    return route;
  }
  /// As `decode`, but the marked label becomes the destination.
  static CopyRoute of(std::string_view label) {
    return decode(label).value_or(CopyRoute{"", "", label, ""});
  }
};

}  // namespace kp
