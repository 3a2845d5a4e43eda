// What Kokkos does not tell a tool about a View: where its values start, and their type.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace kp {

/// Kokkos reports a View's block by the address of its header, but with the size of the values
/// alone. The header has 128 bytes, or 256 in a build for AMD's GPUs. A raw allocation has none,
/// and its event looks the same.
///
/// A header starts with a pointer to the View's `SharedAllocationRecord`, which is in host memory
/// and starts as this does from Kokkos 3.4 to 5.0. Both are written just after the event.
struct AllocationRecordStart {
  std::uintptr_t virtual_functions = 0;
  std::uintptr_t block = 0;
  std::size_t block_bytes = 0;

  /// The size of the header, if this is the record of the reported block.
  std::optional<std::size_t> header_bytes(std::uintptr_t address, std::size_t reported) const;
};

enum class ValueType : std::uint8_t { unknown, doubles, floats, integers, structs };

/// The type of a View's values, if the mangled `symbol` is one of the functions that allocate it.
/// A complex number counts as its two parts.
ValueType value_type_in_symbol(std::string_view symbol);

}  // namespace kp
