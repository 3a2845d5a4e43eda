#include "kokkos/names.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "base/text/strings.hpp"
#include "kokkos/kokkos_labels.hpp"

namespace kp {
namespace {

/// A class's mangled name starts with its length, with `N` if nested, `Z` if local, `St` in `std`.
/// The demangler takes any bytes for a name, and would make `.6.1` of `4.6.1`.
bool may_be_mangled_class(std::string_view name) {
  if (starts_with(name, "St")) name.remove_prefix(2);
  // Compilers name lambdas and unnamed types with these two.
  const std::string_view other_bytes =
      starts_with(name, "N") || starts_with(name, "Z") ? "$." : "$";
  return name.size() > 1 && contains("NZ123456789", name.substr(0, 1)) &&
         std::all_of(name.begin(), name.end(), [&](char byte) {
           return is_word_byte(byte) || contains(other_bytes, {&byte, 1});
         });
}

std::string demangled_if(bool is_mangled, std::string_view name) {
  std::string text(name);
  if (!is_mangled) return text;
  const std::unique_ptr<char, void (*)(void*)> readable(
      ::abi::__cxa_demangle(text.c_str(), nullptr, nullptr, nullptr), std::free);
  return readable ? readable.get() : text;
}

std::string demangled(std::string_view name) {
  return demangled_if(may_be_mangled_class(name), name);
}

/// Whether the name looks like `ns::Functor<anything>`.
bool has_type_syntax(std::string_view name) {
  const std::string_view plain = name.substr(0, name.find('<'));
  return !plain.empty() && std::all_of(plain.begin(), plain.end(),
                                       [](char byte) { return is_word_byte(byte) || byte == ':'; });
}

}  // namespace

std::string_view name_or_unnamed(std::string_view label) {
  return label.empty() ? "(unnamed)" : label;
}

std::string display_name(std::string_view label) {
  constexpr std::size_t shortest_type_alone = 4;  // `1D` and `2nd` are valid too, but are labels.
  const std::string_view first = label.substr(0, label.find('/'));
  const std::string functor = demangled(first);
  if (functor == first) return std::string(name_or_unnamed(label));
  const std::string_view second = label.substr(std::min(label.size(), first.size() + 1));
  const std::string tag = demangled(second);
  if (first.size() < shortest_type_alone && tag == second) return std::string(label);
  return first == label ? functor : functor + '/' + tag;
}

std::string function_name(std::string_view symbol) {
  return demangled_if(starts_with(symbol, "_Z"), symbol);
}

bool is_type_name(std::string_view label) {
  if (label.empty() || ViewKernel::parse(label)) return false;
  if (display_name(label) != label) return true;
  for (const std::string_view sign :
       {"CombinedFunctorReducer<", "CombinedReductionFunctorWrapper<", "<lambda(", "(lambda at ",
        "{lambda(", "__nv_dl_wrapper_t<", "__nv_hdl_wrapper_t<",
        "{anonymous}::", "(anonymous namespace)::"}) {
    if (contains(label, sign)) return true;
  }
  // `ns::Functor` alone is also how people name kernels, but hardly with a work tag after it.
  const std::vector<std::string_view> halves = split(label, '/');
  if (halves.size() != 2 || !has_type_syntax(halves[0]) || !has_type_syntax(halves[1]))
    return false;
  return starts_with(halves[1], "Tag") || ends_with(halves[1], "Tag") ||
         (contains(halves[1], "::") &&
          (contains(halves[0], "::") || starts_with(halves[1], halves[0])));
}

std::string_view space_family(std::string_view space) {
  if (space == "Host") return "HOST";
  if (starts_with(space, "Cuda")) return "CUDA";
  for (const std::string_view family : {"HIP", "SYCL", "OpenMPTarget"}) {
    if (starts_with(space, family)) return family;
  }
  return space;
}

}  // namespace kp
