#pragma once

#include <elfutils/libdw.h>

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "cli/symbols/address_ranges.hpp"
#include "model/code.hpp"

namespace kp {

/// The DWARF of one file. It may have gigabytes, so a compilation unit is read only when an address
/// is in it. libdw's own searches will not do: they need a table that Clang does not write, read
/// the unit again for each address, and miss the body of a lambda.
class DebugInfo {
 public:
  /// `elf` must outlive this. It need not have any DWARF.
  explicit DebugInfo(Elf* elf);

  /// As `ModuleCode::frames_at`, but empty for code that the DWARF does not describe for certain.
  std::vector<SourceLine> frames_at(std::uint64_t offset);

  /// The mangled names of the functions that were inlined at `offset`, innermost first.
  std::vector<std::string_view> inlined_symbols_at(std::uint64_t offset);

 private:
  struct Unit {
    Dwarf_Die root{};
    bool is_indexed = false;
    AddressRanges<Dwarf_Die> functions{};
    /// The linker moves a function that it discards to address 0, along with its lines. libdw mixes
    /// those with the lines of the code that really is there.
    std::uint64_t end_of_discarded = 0;
  };

  static void index_functions(Unit& unit);
  /// With its functions indexed. Null if no unit holds `offset`.
  Unit* unit_at(std::uint64_t offset);

  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf_;
  std::vector<Unit> units_;
  AddressRanges<std::size_t> unit_indices_;
};

}  // namespace kp
