#include "kokkos/kokkos_labels.hpp"

#include "base/text/strings.hpp"

namespace kp {
namespace {

constexpr std::string_view kokkos_prefix = "Kokkos::";

/// The default label of `Kokkos::fence()` or of an execution space's `fence()`. The back ends'
/// internal classes have such defaults too: Threads ends every kernel with one.
bool is_unnamed_application_fence(std::string_view label) {
  return label == "Kokkos::fence: Unnamed Global Fence" ||
         (contains(label, " Unnamed ") && ends_with(label, " Instance Fence") &&
          !contains(label, "Internal::"));
}

bool is_application_fence(std::string_view label) {
  if (has_kokkos_prefix(label)) return is_unnamed_application_fence(label);
  // Some of Kokkos's classes leave the namespace out.
  return !starts_with_any(
      label, {"HostSpace fence", "HostSpace::", "CudaSpace::", "HIPSpace::",
              "HostInaccessibleSharedAllocationRecord", "SharedAllocationRecord<",
              "Random_XorShift", "fill_random: ", "Bitset::", "DynamicView::", "MemoryPool::"});
}

}  // namespace

bool has_kokkos_prefix(std::string_view label) { return starts_with(label, kokkos_prefix); }

bool is_kokkos_own(std::string_view label) {
  return starts_with_any(
      label, {kokkos_prefix, "UnorderedMap ", "DualView::modified_flags", unlabelled_allocation});
}

// The body of a host kernel can call Kokkos, for example to make a View. That is the application's
// own nesting, and so a public kernel inside one of the application's keeps its row.
bool is_part_of_kernel(std::string_view inner, std::string_view outer) {
  return starts_with(inner, "Kokkos::Impl::") ||
         (has_kokkos_prefix(inner) && has_kokkos_prefix(outer));
}

bool is_step_of_operation(Kind kind, std::string_view label, Kind around,
                          std::string_view around_label) {
  if (around != Kind::copy && !is_kernel(around)) return false;
  const bool is_internal = is_kernel(kind) && starts_with(label, "Kokkos::Impl::");
  if (around != Kind::copy) return is_internal && has_kokkos_prefix(around_label);
  return is_internal || (is_kernel(kind) && copies_entry_by_entry(label));
}

bool copies_entry_by_entry(std::string_view kernel) {
  return starts_with_any(kernel, {"Kokkos::ViewCopy", "Kokkos::ViewFill"});
}

std::optional<ViewKernel> ViewKernel::parse(std::string_view label) {
  constexpr std::string_view initialization = "Kokkos::View::initialization [";
  constexpr std::string_view destruction = "Kokkos::View::destruction [";
  const bool destroys = starts_with(label, destruction);
  if (!destroys && !starts_with(label, initialization)) return std::nullopt;
  const std::size_t end = label.rfind(']');
  if (end == std::string_view::npos) return std::nullopt;
  const std::size_t start = destroys ? destruction.size() : initialization.size();
  const std::string_view view = label.substr(start, end - start);
  // Kokkos 3.7 puts a whole label, with an empty name, where the name should be.
  if (view == "Kokkos::View::initialization []") return ViewKernel{{}, false};
  if (view == "Kokkos::View::destruction []") return ViewKernel{{}, true};
  return ViewKernel{view, destroys};
}

// The second is the name in the overloads of `deep_copy` that take an execution space.
bool is_scalar_side(std::string_view label) { return label == "Scalar" || label == "(none)"; }

FenceOrigin fence_origin(std::string_view label) {
  if (is_application_fence(label)) return FenceOrigin::application;
  if (contains_any(label, {"parallel_reduce", "parallel_scan", "ParallelReduce"}))
    return FenceOrigin::reduction;
  if (contains_any(label, {"View::", "ViewValueFunctor", "HostSpace fence", "resize(View)"}))
    return FenceOrigin::view;
  if (contains_any(label, {"deallocat", " free"})) return FenceOrigin::free;
  return contains_any(label, {"deep_copy", "DeepCopy"}) ? FenceOrigin::copy : FenceOrigin::kokkos;
}

bool is_fence_for_tools(std::string_view label) { return starts_with(label, "Kokkos::Tools::"); }

// Not every `Kokkos::` label: the Views of a BinSort or a MemoryPool leak with their owner.
bool is_kokkos_scratch(std::string_view label) {
  if (!has_kokkos_prefix(label)) return false;
  constexpr std::string_view experimental = "Experimental::";
  label.remove_prefix(kokkos_prefix.size());
  if (starts_with(label, experimental)) label.remove_prefix(experimental.size());
  return contains_any(label, {"scratch", "Scratch", "UniqueToken"}) ||
         starts_with_any(label, {"Impl::", "Internal", "Serial", "OpenMP", "Threads", "HPX", "Cuda",
                                 "HIP", "SYCL", "OpenACC"});
}

}  // namespace kp
