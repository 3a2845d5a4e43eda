// Kokkos reports its own kernels, fences and allocations like the application's, and only the label
// and the place tell them apart. Every rule for that is here. Each goes by a prefix or by what the
// event is nested in, not by a whole name, so that it also holds for a new back end or release.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "kp/kind.hpp"

namespace kp {

/// Whether the label starts with `Kokkos::`, as those of all its kernels do.
bool has_kokkos_prefix(std::string_view label);

/// Whether a kernel or View of that label is made inside Kokkos, out of the application's reach.
bool is_kokkos_own(std::string_view label);

/// Whether Kokkos launched the kernel `inner` to do the work of the kernel around it, as it does to
/// zero a View. Counting both would count that time twice.
bool is_part_of_kernel(std::string_view inner, std::string_view outer);

/// Whether a span is a kernel that Kokkos itself launches while the kernel or copy around it runs.
bool is_step_of_operation(Kind kind, std::string_view label, Kind around,
                          std::string_view around_label);

/// Whether a kernel inside a deep copy goes entry by entry. The Views may then be strided, and the
/// copy's addresses and size say little of what moves.
bool copies_entry_by_entry(std::string_view kernel);

/// A kernel with which Kokkos initializes or destroys a View.
struct ViewKernel {
  std::string_view view;
  bool destroys = false;

  /// Nothing for any other kernel.
  static std::optional<ViewKernel> parse(std::string_view label);
};

/// Whether that side of a deep copy is a plain variable, and no View.
bool is_scalar_side(std::string_view label);

/// Who a fence is for. All but the first are Kokkos's own.
enum class FenceOrigin : std::uint8_t { application, copy, free, view, reduction, kokkos };

FenceOrigin fence_origin(std::string_view label);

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

/// Whether Kokkos raised the fence only because a tool is loaded.
bool is_fence_for_tools(std::string_view label);

/// Whether an allocation is a back end's working memory. Kokkos makes some before a tool starts and
/// frees some after the tool has finished, so an unmatched one is no fault of the application's.
bool is_kokkos_scratch(std::string_view label);

/// What Kokkos calls a raw allocation, and often its own scratch memory when it frees that.
constexpr std::string_view unlabelled_allocation = "[unlabeled]";

}  // namespace kp
