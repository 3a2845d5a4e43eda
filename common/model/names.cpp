#include "model/names.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

#include "model/strings.hpp"

namespace kp {
namespace {

/// A class's mangled name starts with its length, with `N` if nested, `Z` if local, `St` in `std`.
bool may_be_mangled_class(std::string_view name) {
  if (starts_with(name, "St")) name.remove_prefix(2);
  return name.size() > 1 && contains("NZ123456789", name.substr(0, 1));
}

std::string demangled(std::string_view name) {
  std::string text(name);
  if (!may_be_mangled_class(name)) return text;
  const std::unique_ptr<char, void (*)(void*)> readable(
      ::abi::__cxa_demangle(text.c_str(), nullptr, nullptr, nullptr), std::free);
  return readable ? readable.get() : text;
}

}  // namespace

std::string_view name_or_unnamed(std::string_view label) {
  return label.empty() ? "(unnamed)" : label;
}

std::string display_name(std::string_view label) {
  const std::size_t slash = label.find('/');
  if (slash == std::string_view::npos || slash == 0) return demangled(name_or_unnamed(label));
  return demangled(label.substr(0, slash)) + '/' + demangled(label.substr(slash + 1));
}

std::string_view space_family(std::string_view space) {
  if (space == "Host") return "HOST";
  if (starts_with(space, "Cuda")) return "CUDA";
  for (const std::string_view family : {"HIP", "SYCL", "OpenMPTarget"}) {
    if (starts_with(space, family)) return family;
  }
  return space;
}

bool is_kokkos_scratch(std::string_view label) {
  return label == "[unlabeled]" || (starts_with(label, "Kokkos::") &&
                                    (contains(label, "scratch") || contains(label, "Scratch")));
}

}  // namespace kp
