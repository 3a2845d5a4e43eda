// A compute node or a container may lack elfutils. If `kp` linked it, `kp run` would not even start
// there, so it is opened when a source line is first needed.
#pragma once

#include <dlfcn.h>
#include <elfutils/libdw.h>
#include <elfutils/libdwelf.h>
#include <gelf.h>

#include "cli/symbols/module_code.hpp"

namespace kp {

/// The functions of libdw, and of the libelf that it loads.
class Libdw {
  void* library_ = dlopen(KP_LIBDW_FILE, RTLD_NOW | RTLD_LOCAL);

  void* address_of(const char* name) const {
    void* address = library_ == nullptr ? nullptr : dlsym(library_, name);
    if (address != nullptr) return address;
    throw UnreadableModule("this machine lacks " KP_LIBDW_FILE
                           " (elfutils 0.171 or later) to read");
  }

 public:
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a member's name
#define KP_FUNCTION(name) \
  decltype(&::name) name = reinterpret_cast<decltype(&::name)>(address_of(#name))
  // NOLINTEND(bugprone-macro-parentheses)
  KP_FUNCTION(dwarf_attr);
  KP_FUNCTION(dwarf_attr_integrate);
  KP_FUNCTION(dwarf_begin_elf);
  KP_FUNCTION(dwarf_child);
  KP_FUNCTION(dwarf_cu_info);
  KP_FUNCTION(dwarf_end);
  KP_FUNCTION(dwarf_filesrc);
  KP_FUNCTION(dwarf_formstring);
  KP_FUNCTION(dwarf_formudata);
  KP_FUNCTION(dwarf_get_units);
  KP_FUNCTION(dwarf_getsrc_die);
  KP_FUNCTION(dwarf_getsrcfiles);
  KP_FUNCTION(dwarf_haschildren);
  KP_FUNCTION(dwarf_haspc);
  KP_FUNCTION(dwarf_lineno);
  KP_FUNCTION(dwarf_linesrc);
  KP_FUNCTION(dwarf_ranges);
  KP_FUNCTION(dwarf_siblingof);
  KP_FUNCTION(dwarf_tag);
  KP_FUNCTION(dwelf_elf_gnu_build_id);
  KP_FUNCTION(dwelf_elf_gnu_debuglink);
  KP_FUNCTION(elf_begin);
  KP_FUNCTION(elf_end);
  KP_FUNCTION(elf_getdata);
  KP_FUNCTION(elf_kind);
  KP_FUNCTION(elf_nextscn);
  KP_FUNCTION(elf_strptr);
  KP_FUNCTION(elf_version);
  KP_FUNCTION(gelf_getshdr);
  KP_FUNCTION(gelf_getsym);
#undef KP_FUNCTION
};

/// Throws `UnreadableModule` if the library is missing or too old.
inline const Libdw& libdw() {
  static const Libdw functions;
  return functions;
}

}  // namespace kp
