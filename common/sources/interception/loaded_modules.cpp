#include "sources/interception/loaded_modules.hpp"

#if defined(__GLIBC__) && defined(__LP64__) && (defined(__x86_64__) || defined(__aarch64__))

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <exception>
#include <fstream>
#include <optional>
#include <system_error>

#include "base/text/strings.hpp"

namespace kp {
namespace {

std::optional<ImportSlot::Type> slot_type(const Elf64_Rela& relocation) {
  switch (ELF64_R_TYPE(relocation.r_info)) {
#ifdef __x86_64__
    case R_X86_64_JUMP_SLOT:
      return ImportSlot::Type::plt;
    case R_X86_64_GLOB_DAT:
      return ImportSlot::Type::got;
    case R_X86_64_64:
      return ImportSlot::Type::variable;
#else
    case R_AARCH64_JUMP_SLOT:
      return ImportSlot::Type::plt;
    case R_AARCH64_GLOB_DAT:
      return ImportSlot::Type::got;
    case R_AARCH64_ABS64:
      return ImportSlot::Type::variable;
#endif
    default:
      return std::nullopt;
  }
}

template <class T>
T* at_address(std::uintptr_t address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

class ElfModule final : public LinkedModule {
 public:
  explicit ElfModule(const dl_phdr_info& info)
      : path_(info.dlpi_name != nullptr ? info.dlpi_name : ""),
        base_(info.dlpi_addr),
        segments_(info.dlpi_phdr, info.dlpi_phdr + info.dlpi_phnum) {
    for (const Elf64_Phdr& segment : segments_) {
      if (segment.p_type == PT_DYNAMIC) dynamic_ = at_address<Elf64_Dyn>(base_ + segment.p_vaddr);
    }
    symbols_ = table<Elf64_Sym>(DT_SYMTAB);
    names_ = table<char>(DT_STRTAB);
    gnu_hash_ = table<std::uint32_t>(DT_GNU_HASH);
  }

  std::string_view file_name() const override { return path_.substr(path_.rfind('/') + 1); }
  bool holds(std::uintptr_t address) const override { return is_mapped(address, 0); }

  bool exports(std::string_view name) const override {
    bool is_defined = false;
    for_each_symbol(name, [&](const Elf64_Sym& symbol) {
      is_defined = is_defined || symbol.st_shndx != SHN_UNDEF;
    });
    return is_defined;
  }

  std::vector<std::uintptr_t> definitions(std::string_view name) const override {
    std::vector<std::uintptr_t> addresses;
    for_each_symbol(name, [&](const Elf64_Sym& symbol) {
      if (symbol.st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol.st_info) == STT_FUNC)
        addresses.push_back(base_ + symbol.st_value);
    });
    return addresses;
  }

  std::uintptr_t canonical_plt_entry(std::string_view name) const override {
    std::uintptr_t entry = 0;
    for_each_symbol(name, [&](const Elf64_Sym& symbol) {
      if (symbol.st_shndx == SHN_UNDEF && symbol.st_value != 0) entry = base_ + symbol.st_value;
    });
    return entry;
  }

  std::vector<ImportSlot> imports(bool (*is_wanted)(const char*)) const override {
    std::vector<ImportSlot> slots;
    const auto search = [&](const Elf64_Rela* relocations, std::size_t first, std::size_t bytes) {
      for (std::size_t index = first; index < bytes / sizeof(Elf64_Rela); ++index) {
        const Elf64_Rela& relocation = relocations[index];
        const std::optional<ImportSlot::Type> type = slot_type(relocation);
        if (!type || relocation.r_addend != 0) continue;
        const char* name = names_ + symbols_[ELF64_R_SYM(relocation.r_info)].st_name;
        const std::uintptr_t address = base_ + relocation.r_offset;
        if (is_wanted(name) && address % sizeof address == 0 && is_mapped(address, PF_W))
          slots.push_back({name, at_address<std::uintptr_t>(address), *type});
      }
    };
    // The relative relocations come first. They are most of a large library's, and name nothing.
    search(table<Elf64_Rela>(DT_RELA), entry(DT_RELACOUNT), entry(DT_RELASZ));
    search(table<Elf64_Rela>(DT_JMPREL), 0, entry(DT_PLTRELSZ));
    return slots;
  }

  void replace(const ImportSlot& slot, std::uintptr_t expected,
               std::uintptr_t value) const override {
    const std::uintptr_t page = page_of(reinterpret_cast<std::uintptr_t>(slot.word));
    const bool is_read_only = is_relro(page);
    if (is_read_only) protect(page, PROT_READ | PROT_WRITE);
    __atomic_compare_exchange_n(slot.word, &expected, value, false, __ATOMIC_SEQ_CST,
                                __ATOMIC_SEQ_CST);
    if (is_read_only) protect(page, PROT_READ);
  }

 private:
  static std::uintptr_t page_of(std::uintptr_t address) {
    return address - address % static_cast<std::uintptr_t>(getpagesize());
  }

  static void protect(std::uintptr_t page, int access) {
    if (mprotect(at_address<void>(page), 1, access) != 0)
      throw std::system_error(errno, std::generic_category(), "mprotect failed on a GOT");
  }

  /// The loader protects the segment's first page, but not a last one that it fills only in part.
  bool is_relro(std::uintptr_t page) const {
    return std::any_of(segments_.begin(), segments_.end(), [&](const Elf64_Phdr& segment) {
      const std::uintptr_t start = base_ + segment.p_vaddr;
      return segment.p_type == PT_GNU_RELRO && page >= page_of(start) &&
             page < page_of(start + segment.p_memsz);
    });
  }

  bool is_mapped(std::uintptr_t address, Elf64_Word flags) const {
    return std::any_of(segments_.begin(), segments_.end(), [&](const Elf64_Phdr& segment) {
      return segment.p_type == PT_LOAD && (segment.p_flags & flags) == flags &&
             address - (base_ + segment.p_vaddr) < segment.p_memsz;
    });
  }

  /// 0 if the dynamic section lacks it.
  std::uintptr_t entry(Elf64_Sxword tag) const {
    for (const Elf64_Dyn* each = dynamic_; each != nullptr && each->d_tag != DT_NULL; ++each) {
      if (each->d_tag == tag) return each->d_un.d_val;
    }
    return 0;
  }

  /// glibc adds the base to these entries, except in a read-only dynamic section like the vDSO's.
  template <class T>
  const T* table(Elf64_Sxword tag) const {
    const std::uintptr_t address = entry(tag);
    return address == 0 ? nullptr : at_address<T>(holds(address) ? address : base_ + address);
  }

  template <class Visit>
  void for_each_symbol(std::string_view name, Visit visit) const {
    const auto compare = [&](std::uint32_t index) {
      if (names_ + symbols_[index].st_name == name) visit(symbols_[index]);
    };
    if (gnu_hash_ != nullptr) return for_each_with_gnu_hash_of(name, compare);
    // The older kind of hash table is rare. Its second word is the number of symbols.
    const auto* old_hash = table<std::uint32_t>(DT_HASH);
    for (std::uint32_t index = 1; old_hash != nullptr && index < old_hash[1]; ++index)
      compare(index);
  }

  /// The table has four counts, a Bloom filter of 64-bit words, the first symbol of each bucket,
  /// and the hash of each symbol, whose lowest bit marks the last of its bucket.
  template <class Visit>
  void for_each_with_gnu_hash_of(std::string_view name, Visit visit) const {
    std::uint32_t hash = 5381;
    for (const char byte : name) hash = hash * 33 + static_cast<unsigned char>(byte);
    const std::uint32_t bucket_count = gnu_hash_[0];
    const std::uint32_t first_hashed = gnu_hash_[1];
    const std::uint32_t* buckets = gnu_hash_ + 4 + 2 * std::size_t{gnu_hash_[2]};
    const std::uint32_t* hashes = buckets + bucket_count;
    if (bucket_count == 0) return;
    for (std::uint32_t index = buckets[hash % bucket_count]; index != 0; ++index) {
      const std::uint32_t stored = hashes[index - first_hashed];
      if ((stored | 1U) == (hash | 1U)) visit(index);
      if ((stored & 1U) != 0) return;
    }
  }

  std::string_view path_;
  std::uintptr_t base_;
  std::vector<Elf64_Phdr> segments_;
  const Elf64_Dyn* dynamic_ = nullptr;
  const Elf64_Sym* symbols_ = nullptr;
  const char* names_ = nullptr;
  const std::uint32_t* gnu_hash_ = nullptr;
};

/// Calls `visit(const dl_phdr_info&)` until it returns false, under the loader's lock on its list,
/// which is recursive. No exception passes through the loader.
template <class Visit>
void iterate_modules(Visit visit) {
  struct State {
    Visit& visit;
    std::exception_ptr failure;
  } state{visit, nullptr};
  const auto call = [](dl_phdr_info* info, std::size_t /*size*/, void* pointer) {
    auto& own = *static_cast<State*>(pointer);
    try {
      return own.visit(*info) ? 0 : 1;
    } catch (...) {
      own.failure = std::current_exception();
      return 1;
    }
  };
  dl_iterate_phdr(call, &state);
  if (state.failure) std::rethrow_exception(state.failure);
}

template <class T>
bool read_at(std::istream& file, std::uint64_t offset, T& value) {
  return static_cast<bool>(file.seekg(static_cast<std::streamoff>(offset))
                               .read(reinterpret_cast<char*>(&value), sizeof value));
}

/// The offsets at which a string table has `name`, also as the end of a longer string.
std::vector<std::uint64_t> offsets_of(std::string_view name, std::istream& file,
                                      const Elf64_Shdr& strings) {
  std::vector<std::uint64_t> offsets;
  file.seekg(static_cast<std::streamoff>(strings.sh_offset));
  std::string text;
  for (std::uint64_t start = 0; start < strings.sh_size && std::getline(file, text, '\0');
       start += text.size() + 1) {
    if (ends_with(text, name)) offsets.push_back(start + text.size() - name.size());
  }
  return offsets;
}

bool has_definition(std::istream& file, const Elf64_Shdr& symbols, std::uint64_t name_offset) {
  file.seekg(static_cast<std::streamoff>(symbols.sh_offset));
  Elf64_Sym symbol{};
  for (std::uint64_t left = symbols.sh_size / sizeof symbol;
       left > 0 && file.read(reinterpret_cast<char*>(&symbol), sizeof symbol); --left) {
    if (symbol.st_name == name_offset && symbol.st_shndx != SHN_UNDEF) return true;
  }
  return false;
}

}  // namespace

void with_modules_held(const std::function<void(std::uint64_t)>& work) {
  iterate_modules([&](const dl_phdr_info& info) {
    work(1 + info.dlpi_adds + info.dlpi_subs);
    return false;
  });
}

std::vector<std::unique_ptr<LinkedModule>> linked_modules() {
  std::vector<std::unique_ptr<LinkedModule>> modules;
  iterate_modules([&](const dl_phdr_info& info) {
    modules.push_back(std::make_unique<ElfModule>(info));
    return true;
  });
  return modules;
}

// `dladdr` takes the lock that `dlopen` holds from start to end.
void wait_for_loader() {
  Dl_info nothing{};
  dladdr(&nothing, &nothing);
}

bool program_file_defines(std::string_view name) {
  std::ifstream file("/proc/self/exe", std::ios::binary);
  Elf64_Ehdr header{};
  if (!read_at(file, 0, header)) return false;
  const auto read_section = [&](std::uint64_t index, Elf64_Shdr& section) {
    return read_at(file, header.e_shoff + index * sizeof section, section);
  };
  for (std::uint64_t index = 0; index < header.e_shnum; ++index) {
    Elf64_Shdr symbols{};
    Elf64_Shdr strings{};
    if (!read_section(index, symbols) || symbols.sh_type != SHT_SYMTAB ||
        !read_section(symbols.sh_link, strings))
      continue;
    for (const std::uint64_t offset : offsets_of(name, file, strings)) {
      if (has_definition(file, symbols, offset)) return true;
    }
  }
  return false;
}

}  // namespace kp

#else

namespace kp {

void with_modules_held(const std::function<void(std::uint64_t)>& work) { work(1); }
std::vector<std::unique_ptr<LinkedModule>> linked_modules() { return {}; }
void wait_for_loader() {}
bool program_file_defines(std::string_view /*name*/) { return false; }

}  // namespace kp

#endif
