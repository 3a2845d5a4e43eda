// Kokkos reports its own kernels, fences and allocations like the application's, and only the label
// and the place tell them apart. Every rule for that is here. Each goes by a prefix or by what the
// event is nested in, not by a whole name, so that it also holds for a new back end or release.
#pragma once

#include <optional>
#include <string_view>

#include "kokkos/fence_label.hpp"
#include "kp/kind.hpp"

namespace kp {

/// Whether the label starts with `Kokkos::`, as those of all its kernels do.
bool has_kokkos_prefix(std::string_view label);

/// Whether a kernel or View of that label is made inside Kokkos, out of the application's reach.
bool is_kokkos_own(std::string_view label);

/// Whether Kokkos launched the kernel `inner` to do the work of the kernel around it, as it does to
/// zero a View. Counting both would count that time twice.
bool is_part_of_kernel(std::string_view inner, std::string_view outer);

/// Whether a span is one that Kokkos itself raises while the kernel or copy around it runs.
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

FenceOrigin fence_origin(std::string_view label);

/// Whether Kokkos raised the fence only because a tool is loaded.
bool is_fence_for_tools(std::string_view label);

/// Whether an allocation is a back end's working memory. Kokkos makes some before a tool starts and
/// frees some after the tool has finished, so an unmatched one is no fault of the application's.
bool is_kokkos_scratch(std::string_view label);

/// What Kokkos calls a raw allocation, and often its own scratch memory when it frees that.
constexpr std::string_view unlabelled_allocation = "[unlabeled]";

}  // namespace kp
