#include "kokkos/copy_route.hpp"

#include <algorithm>

namespace kp {

void CopyRoute::encode(std::string& label) const {
  label.assign(to_space);
  for (const std::string_view field : {from_space, to, from}) {
    label += '\0';
    label += field;
  }
}

std::optional<CopyRoute> CopyRoute::decode(std::string_view label) {
  if (label.find('\0') == std::string_view::npos) return std::nullopt;
  CopyRoute route;
  for (std::string_view* field : {&route.to_space, &route.from_space, &route.to, &route.from}) {
    *field = label.substr(0, label.find('\0'));
    label.remove_prefix(std::min(label.size(), field->size() + 1));
  }
  return route;
}

}  // namespace kp
