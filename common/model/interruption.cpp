#include "model/interruption.hpp"

#include "kokkos/kokkos_labels.hpp"

namespace kp {
namespace {

bool makes_or_frees_view(const OpenWork& work) {
  if (is_kernel(work.kind)) return ViewKernel::parse(work.name).has_value();
  const FenceOrigin origin = fence_origin(work.name);
  return work.kind == Kind::fence && (origin == FenceOrigin::free || origin == FenceOrigin::view);
}

}  // namespace

std::optional<std::string> view_in_kernel_hang(const std::vector<OpenWork>& open) {
  bool is_on_same_thread = false;
  bool is_on_any_thread = false;
  for (const OpenWork& work : open) {
    if (!makes_or_frees_view(work)) continue;
    for (const OpenWork& kernel : open) {
      if (!is_kernel(kernel.kind) || has_kokkos_prefix(kernel.name)) continue;
      is_on_any_thread = true;
      is_on_same_thread = is_on_same_thread || (kernel.thread == work.thread && &kernel < &work);
    }
  }
  if (!is_on_any_thread) return std::nullopt;
  return std::string(is_on_same_thread
                         ? "A View is allocated or freed inside a running kernel, which hangs"
                         : "Another thread allocates or frees a View while a kernel runs. If it "
                           "works for that kernel, this hangs") +
         " since Kokkos 4.4: make the View before the kernel, and let it outlive the kernel.";
}

}  // namespace kp
