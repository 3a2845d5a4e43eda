#include "kokkos/fence_label.hpp"

#include <array>

namespace kp {

std::string_view origin_name(FenceOrigin origin) {
  constexpr std::array<std::string_view, 6> names{"application", "copy",      "free",
                                                  "view",        "reduction", "kokkos"};
  return names.at(static_cast<std::size_t>(origin));
}

void FenceName::encode(std::string& encoded) const {
  encoded.assign(label);
  if (!kernel.empty()) encoded.append(1, '\0').append(kernel);
}

FenceName FenceName::decode(std::string_view encoded) {
  const std::size_t end = encoded.find('\0');
  if (end == std::string_view::npos) return {encoded, {}};
  return {encoded.substr(0, end), encoded.substr(end + 1)};
}

}  // namespace kp
