#include "cli/symbols/elf_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "base/system/file_identity.hpp"
#include "cli/symbols/libdw.hpp"

namespace kp {
namespace {

struct Symbol {
  std::string_view name;
  std::uint64_t begin = 0;
  std::uint64_t size = 0;
};

void add_functions(Elf* elf, Elf_Scn* section, std::vector<Symbol>& symbols) {
  GElf_Shdr header;
  if (libdw().gelf_getshdr(section, &header) == nullptr) return;
  if (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM) return;
  Elf_Data* table = libdw().elf_getdata(section, nullptr);
  GElf_Sym symbol;
  for (int index = 0; libdw().gelf_getsym(table, index, &symbol) != nullptr; ++index) {
    if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF) continue;
    const char* name = libdw().elf_strptr(elf, header.sh_link, symbol.st_name);
    if (name != nullptr && symbol.st_size > 0)
      symbols.push_back({name, symbol.st_value, symbol.st_size});
  }
}

AddressRanges<std::string_view> functions_in(Elf* elf) {
  std::vector<Symbol> symbols;
  for (Elf_Scn* section = nullptr; (section = libdw().elf_nextscn(elf, section)) != nullptr;)
    add_functions(elf, section, symbols);
  // Of a function's aliases the shortest must come last, since it is `malloc` and not
  // `__libc_malloc`.
  std::stable_sort(symbols.begin(), symbols.end(),
                   [](const Symbol& a, const Symbol& b) { return a.name.size() > b.name.size(); });
  AddressRanges<std::string_view> functions;
  for (const Symbol& symbol : symbols)
    functions.add(symbol.begin, symbol.begin + symbol.size, symbol.name);
  return functions;
}

}  // namespace

std::unique_ptr<ElfFile> ElfFile::open(const std::string& path) {
  libdw().elf_version(EV_CURRENT);  // First, since it throws if there is no libdw.
  struct stat status {};
  // The files in /proc have no size, and reading some of them blocks or has an effect.
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
    return nullptr;
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
  if (descriptor < 0) return nullptr;
  auto file = std::make_unique<ElfFile>(descriptor);
  file->elf_ = libdw().elf_begin(descriptor, ELF_C_READ_MMAP, nullptr);
  return libdw().elf_kind(file->elf_) == ELF_K_ELF ? std::move(file) : nullptr;
}

ElfFile::~ElfFile() {
  libdw().elf_end(elf_);
  close(descriptor_);
}

std::string ElfFile::identity() const {
  const void* bytes = nullptr;
  if (const ssize_t size = libdw().dwelf_elf_gnu_build_id(elf_, &bytes); size > 0)
    return identity_from_build_id({static_cast<const char*>(bytes), static_cast<size_t>(size)});
  struct stat status {};
  fstat(descriptor_, &status);
  return identity_from_status(status);
}

std::string ElfFile::debug_link() const {
  GElf_Word checksum = 0;  // The build id is compared instead.
  const char* name = libdw().dwelf_elf_gnu_debuglink(elf_, &checksum);
  return name == nullptr ? "" : name;
}

std::string_view ElfFile::symbol_at(std::uint64_t offset) {
  if (!symbols_) symbols_ = functions_in(elf_);
  const std::string_view* name = symbols_->find(offset);
  return name == nullptr ? std::string_view() : *name;
}

}  // namespace kp
