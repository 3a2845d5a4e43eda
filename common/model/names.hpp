#pragma once

#include <array>
#include <string>
#include <string_view>

namespace kp {

/// The label, or `(unnamed)` if it is empty.
std::string_view name_or_unnamed(std::string_view label);

/// The label as a report shows it: an unlabelled kernel's `functor/tag` is demangled. Labels that
/// are also codes of built-in types, such as `a` or `Si`, stay as they are.
std::string display_name(std::string_view label);

/// The families that space-time-stack always lists, in its order.
constexpr std::array<std::string_view, 5> standard_space_families{"HOST", "CUDA", "HIP", "SYCL",
                                                                  "OpenMPTarget"};

/// The standard family of a memory space, such as `CUDA` for `CudaUVM`, or else its own name.
std::string_view space_family(std::string_view space);

/// Whether an allocation of that label is the runtime's working memory. Kokkos makes some before a
/// tool starts and frees it after the tool has finished.
bool is_kokkos_scratch(std::string_view label);

}  // namespace kp
