#include "cli/symbols/debug_info.hpp"

#include <dwarf.h>

#include <algorithm>
#include <filesystem>
#include <optional>
#include <utility>

#include "base/text/strings.hpp"
#include "cli/symbols/libdw.hpp"
#include "cli/symbols/readable_name.hpp"

namespace kp {
namespace {

template <class Visit>
void for_each_range(Dwarf_Die& entry, Visit visit) {
  Dwarf_Addr base = 0;
  Dwarf_Addr begin = 0;
  Dwarf_Addr end = 0;
  for (std::ptrdiff_t next = 0;
       (next = libdw().dwarf_ranges(&entry, next, &base, &begin, &end)) > 0;) {
    if (begin < end) visit(begin, end);
  }
}

template <class Visit>
void for_each_child(Dwarf_Die parent, Visit visit) {
  Dwarf_Die child;
  for (int status = libdw().dwarf_child(&parent, &child); status == 0;
       status = libdw().dwarf_siblingof(&child, &child)) {
    visit(child);
  }
}

std::string_view text_of(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  const char* text =
      libdw().dwarf_formstring(libdw().dwarf_attr_integrate(&entry, name, &attribute));
  return text == nullptr ? "" : text;
}

std::optional<Dwarf_Word> number_of(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  if (libdw().dwarf_formudata(libdw().dwarf_attr(&entry, name, &attribute), &number) != 0)
    return std::nullopt;
  return number;
}

std::string_view symbol_of(Dwarf_Die& function) {
  const std::string_view symbol = text_of(function, DW_AT_linkage_name);
  return symbol.empty() ? text_of(function, DW_AT_MIPS_linkage_name) : symbol;
}

std::string name_of(Dwarf_Die& function) {
  if (const auto symbol = symbol_of(function); !symbol.empty()) return readable_name(symbol);
  const std::string_view name = text_of(function, DW_AT_name);
  const std::size_t past_operator = starts_with(name, "operator<<") ? 10
                                    : starts_with(name, "operator") ? 9
                                                                    : 1;
  return std::string(trimmed(name.substr(0, name.find('<', past_operator))));
}

/// `function`, and then each call inside it that was inlined at `offset`.
std::vector<Dwarf_Die> inlined_calls(Dwarf_Die function, std::uint64_t offset) {
  std::vector<Dwarf_Die> calls{function};
  for (std::vector<Dwarf_Die> scopes{function}; !scopes.empty();) {
    const Dwarf_Die scope = scopes.back();
    scopes.pop_back();
    std::optional<Dwarf_Die> call;
    for_each_child(scope, [&](Dwarf_Die& child) {
      const int tag = libdw().dwarf_tag(&child);
      if (tag == DW_TAG_inlined_subroutine && libdw().dwarf_haspc(&child, offset) == 1)
        call = child;
      if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block)
        scopes.push_back(child);
    });
    if (!call) continue;
    calls.push_back(*call);
    scopes.assign(1, *call);
  }
  return calls;
}

std::string full_path(Dwarf_Die& unit, const char* file) {
  if (file == nullptr) return {};
  return (std::filesystem::path(text_of(unit, DW_AT_comp_dir)) / file).lexically_normal();
}

/// The place from which an inlined function was called.
SourceLine place_of_call(Dwarf_Die& unit, Dwarf_Die& call) {
  Dwarf_Files* files = nullptr;
  const std::optional<Dwarf_Word> index = number_of(call, DW_AT_call_file);
  if (!index || libdw().dwarf_getsrcfiles(&unit, &files, nullptr) != 0) return {};
  return {"", full_path(unit, libdw().dwarf_filesrc(files, *index, nullptr, nullptr)),
          static_cast<std::uint32_t>(number_of(call, DW_AT_call_line).value_or(0))};
}

}  // namespace

DebugInfo::DebugInfo(Elf* elf)
    : dwarf_(libdw().dwarf_begin_elf(elf, DWARF_C_READ, nullptr), libdw().dwarf_end) {
  Dwarf_CU* unit = nullptr;
  for (Dwarf_Die root;
       libdw().dwarf_get_units(dwarf_.get(), unit, &unit, nullptr, nullptr, &root, nullptr) == 0;) {
    for_each_range(root, [&](std::uint64_t begin, std::uint64_t end) {
      if (begin > 1) unit_indices_.add(begin, end, units_.size());
    });
    units_.push_back({root});
  }
}

void DebugInfo::index_functions(Unit& unit) {
  unit.is_indexed = true;
  Dwarf_Die root = unit.root;
  std::uint8_t type = 0;
  // With -gsplit-dwarf, all but the lines are in a .dwo file.
  libdw().dwarf_cu_info(root.cu, nullptr, &type, nullptr, nullptr, nullptr, nullptr, nullptr);
  if (type == DW_UT_skeleton)
    libdw().dwarf_cu_info(root.cu, nullptr, nullptr, nullptr, &root, nullptr, nullptr, nullptr);
  if (root.addr == nullptr) return;

  // Classes make up most of a unit, and hold code only if they are local, as a lambda's is.
  for (std::vector<std::pair<Dwarf_Die, bool>> scopes{{root, false}}; !scopes.empty();) {
    const Dwarf_Die scope = scopes.back().first;
    const bool is_local = scopes.back().second;
    scopes.pop_back();
    for_each_child(scope, [&](Dwarf_Die& child) {
      const int tag = libdw().dwarf_tag(&child);
      if (tag == DW_TAG_subprogram) {
        for_each_range(child, [&](std::uint64_t begin, std::uint64_t end) {
          if (begin > 1) return unit.functions.add(begin, end, child);
          unit.end_of_discarded = std::max(unit.end_of_discarded, end);
        });
      }
      const bool holds_code = is_local ? tag != DW_TAG_inlined_subroutine
                                       : tag == DW_TAG_namespace || tag == DW_TAG_module;
      if ((holds_code || tag == DW_TAG_subprogram) && libdw().dwarf_haschildren(&child) == 1)
        scopes.emplace_back(child, is_local || tag == DW_TAG_subprogram);
    });
  }
}

DebugInfo::Unit* DebugInfo::unit_at(std::uint64_t offset) {
  const std::size_t* index = unit_indices_.find(offset);
  if (index == nullptr) return nullptr;
  Unit& unit = units_[*index];
  if (!unit.is_indexed) index_functions(unit);
  return &unit;
}

std::vector<std::string_view> DebugInfo::inlined_symbols_at(std::uint64_t offset) {
  Unit* unit = unit_at(offset);
  const Dwarf_Die* function = unit != nullptr ? unit->functions.find(offset) : nullptr;
  if (function == nullptr) return {};
  std::vector<std::string_view> symbols;
  for (auto calls = inlined_calls(*function, offset); calls.size() > 1; calls.pop_back()) {
    if (const auto symbol = symbol_of(calls.back()); !symbol.empty()) symbols.push_back(symbol);
  }
  return symbols;
}

std::vector<SourceLine> DebugInfo::frames_at(std::uint64_t offset) {
  Unit* const found = unit_at(offset);
  if (found == nullptr) return {};
  Unit& unit = *found;
  const Dwarf_Die* function = unit.functions.find(offset);
  if (function == nullptr) return {};

  SourceLine place;
  Dwarf_Line* row =
      offset > unit.end_of_discarded ? libdw().dwarf_getsrc_die(&unit.root, offset) : nullptr;
  if (int line = 0; row != nullptr && libdw().dwarf_lineno(row, &line) == 0) {
    place.file = full_path(unit.root, libdw().dwarf_linesrc(row, nullptr, nullptr));
    place.line = static_cast<std::uint32_t>(line);
  }
  if (place.file.empty()) return {};
  std::vector<Dwarf_Die> calls = inlined_calls(*function, offset);
  std::vector<SourceLine> frames;
  for (; !calls.empty(); calls.pop_back()) {
    place.function = name_of(calls.back());
    frames.push_back(std::exchange(place, place_of_call(unit.root, calls.back())));
  }
  return frames;
}

}  // namespace kp
