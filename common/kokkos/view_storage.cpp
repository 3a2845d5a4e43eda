#include "kokkos/view_storage.hpp"

#include <algorithm>

#include "base/text/strings.hpp"

namespace kp {
namespace {

/// `type` starts with a mangled data type, such as `PA3_d` for `double*[3]`.
ValueType value_type_of_mangled(std::string_view type) {
  for (;;) {
    type.remove_prefix(std::min(type.find_first_not_of("PKV"), type.size()));
    if (!starts_with(type, "A") || !contains(type, "_")) break;
    type.remove_prefix(type.find('_') + 1);
  }
  for (const std::string_view complex : {"NS_7complexI", "St7complexI"}) {
    if (starts_with(type, complex)) type.remove_prefix(complex.size());
  }
  if (type.empty()) return ValueType::unknown;
  if (type.front() == 'd') return ValueType::doubles;
  if (type.front() == 'f') return ValueType::floats;
  return contains("abchijlmnostwxy", type.substr(0, 1)) ? ValueType::integers : ValueType::structs;
}

}  // namespace

std::optional<std::size_t> AllocationRecordStart::header_bytes(std::uintptr_t address,
                                                               std::size_t reported) const {
  if (block != address) return std::nullopt;
  for (const std::size_t header : {std::size_t{128}, std::size_t{256}}) {
    // For a View with no values, Kokkos reports the size of the header.
    if (block_bytes == header + reported || (block_bytes == header && reported == header))
      return header;
  }
  return std::nullopt;
}

ValueType value_type_in_symbol(std::string_view symbol) {
  for (const std::string_view prefix :
       {"_ZN6Kokkos4ViewI", "_ZN6Kokkos4Impl11ViewMappingINS_10ViewTraitsI",
        "_ZN6Kokkos4Impl2BV9BasicViewI", "_ZNK6Kokkos4Impl2BV9BasicViewI",
        "_ZN6Kokkos4Impl29make_shared_allocation_recordI"}) {
    if (starts_with(symbol, prefix)) return value_type_of_mangled(symbol.substr(prefix.size()));
  }
  return ValueType::unknown;
}

}  // namespace kp
