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

/// A function's symbol, demangled if it is C++.
std::string function_name(std::string_view symbol);

/// Whether a raw kernel label is a C++ type name, mangled or readable, which is what Kokkos uses
/// for an unlabelled kernel. When in doubt, a label is the user's.
bool is_type_name(std::string_view label);

/// The families that space-time-stack always lists, in its order.
constexpr std::array<std::string_view, 5> standard_space_families{"HOST", "CUDA", "HIP", "SYCL",
                                                                  "OpenMPTarget"};

/// The standard family of a memory space, such as `CUDA` for `CudaUVM`, or else its own name.
std::string_view space_family(std::string_view space);

}  // namespace kp
