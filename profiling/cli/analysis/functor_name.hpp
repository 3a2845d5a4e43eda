#pragma once

#include <string>

namespace kp {

/// Kokkos and nvcc wrap the user's functor in templates of their own, and an unlabelled kernel is
/// named after the outermost. This takes them off. A CUDA lambda becomes `function::{lambda#2}`,
/// which is the second one in that function. Any other name stays as it is.
std::string functor_name(std::string name);

}  // namespace kp
