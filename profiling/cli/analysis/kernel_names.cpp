#include "cli/analysis/kernel_names.hpp"

#include "cli/analysis/short_names.hpp"
#include "kokkos/kokkos_labels.hpp"

namespace kp {

KernelNames::KernelNames(std::initializer_list<const Summary*> runs) {
  std::vector<std::string> names;
  bool has_long_name = false;
  for (const Summary* run : runs) {
    for (const SpanRow& kernel : run->kernels) {
      const bool is_generated =
          kernel.is_type_name || kernel.kind == Kind::external || ViewKernel::parse(kernel.name);
      const bool is_long = kernel.name.size() > width;
      // The labels that fit are listed too, so that no short name is made equal to one of them.
      if (is_generated || !is_long) names.push_back(kernel.name);
      has_long_name = has_long_name || (is_generated && is_long);
    }
  }
  if (!has_long_name) return;
  const std::vector<std::string> shortened = short_names(names, width);
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (shortened[index] != names[index]) short_by_full_[names[index]] = shortened[index];
  }
}

}  // namespace kp
