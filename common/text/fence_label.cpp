#include "text/fence_label.hpp"

#include <algorithm>
#include <array>

#include "text/strings.hpp"

namespace kp {
namespace {

/// How the labels of Kokkos 3.5 to 5.0 start.
constexpr std::array<std::string_view, 12> kokkos_prefixes{"Kokkos::",
                                                           "HostSpace fence",
                                                           "HostSpace::",
                                                           "HostInaccessibleSharedAllocationRecord",
                                                           "SharedAllocationRecord<",
                                                           "Random_XorShift",
                                                           "fill_random: ",
                                                           "Bitset::set: ",
                                                           "DynamicView::",
                                                           "MemoryPool::",
                                                           "CudaSpace::",
                                                           "HIPSpace::"};

bool is_application_fence(std::string_view label) {
  // What Kokkos calls a fence to which the application gave no name.
  if (ends_with(label, "Unnamed Global Fence") || ends_with(label, "Unnamed Instance Fence"))
    return true;
  return std::none_of(kokkos_prefixes.begin(), kokkos_prefixes.end(),
                      [&](std::string_view prefix) { return starts_with(label, prefix); });
}

}  // namespace

std::string_view origin_name(FenceOrigin origin) {
  constexpr std::array<std::string_view, 6> names{"application", "copy",      "free",
                                                  "view",        "reduction", "kokkos"};
  return names.at(static_cast<std::size_t>(origin));
}

FenceOrigin fence_origin(std::string_view label) {
  if (is_application_fence(label)) return FenceOrigin::application;
  const auto has_any = [&](std::initializer_list<std::string_view> parts) {
    return std::any_of(parts.begin(), parts.end(),
                       [&](auto part) { return contains(label, part); });
  };
  if (has_any({"parallel_reduce", "parallel_scan", "ParallelReduce"}))
    return FenceOrigin::reduction;
  if (has_any({"View::", "ViewValueFunctor", "HostSpace fence", "resize(View)"}))
    return FenceOrigin::view;
  if (has_any({"deallocat", " free"})) return FenceOrigin::free;
  return has_any({"deep_copy", "DeepCopy"}) ? FenceOrigin::copy : FenceOrigin::kokkos;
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
