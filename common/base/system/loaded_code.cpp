#include "base/system/loaded_code.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>

#ifdef __ELF__
#include <link.h>
#endif

#include "base/no_cancellation.hpp"
#include "base/system/file_identity.hpp"
#include "base/system/system.hpp"
#include "base/text/strings.hpp"

namespace kp {

[[gnu::no_sanitize_address]] void StackFingerprint::add(std::uintptr_t stack_pointer,
                                                        std::uintptr_t return_address) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the unwinder gives addresses as integers.
  const auto* slot = reinterpret_cast<const std::uintptr_t*>(stack_pointer) - 1;
  if (frame_ == nullptr || (slots_.empty() && static_cast<const void*>(slot) <= frame_)) return;
  if (*slot != return_address) frame_ = nullptr;
  slots_.emplace_back(slot, return_address);
}

// A slot is read only if those before it match, and so only where a frame is.
[[gnu::no_sanitize_address]] bool StackFingerprint::matches(const void* frame) const {
  auto slot = slots_.begin();
  while (frame == frame_ && slot != slots_.end() && *slot->first == slot->second) ++slot;
  return !slots_.empty() && slot == slots_.end();
}

std::vector<std::uintptr_t> call_addresses(std::size_t most, StackFingerprint& fingerprint) {
  std::vector<std::uintptr_t> addresses;
  addresses.reserve(most);  // Nothing may throw inside the unwinder.
  fingerprint.reserve(most);
  any_stack_frame([&](_Unwind_Context* frame) {
    int was_interrupted = 0;
    const std::uintptr_t next = _Unwind_GetIPInfo(frame, &was_interrupted);
    if (next != 0) addresses.push_back(was_interrupted != 0 ? next : next - 1);
    if (was_interrupted != 0) fingerprint = StackFingerprint();  // The stack may change here.
    if (next != 0) fingerprint.add(_Unwind_GetCFA(frame), next);
    return next == 0 || addresses.size() >= most;
  });
  return addresses;
}

#ifdef __ELF__

namespace {

/// Calls `visit` for each module until it returns true. No library can be unloaded meanwhile.
template <class Visit>
void visit_modules(Visit visit) {
  const auto call = [](dl_phdr_info* module, std::size_t /*size*/, void* state) {
    return (*static_cast<Visit*>(state))(*module) ? 1 : 0;
  };
  dl_iterate_phdr(call, &visit);
}

std::string build_id_in(std::string_view notes, std::size_t alignment) {
  const auto padded = [&](std::size_t size) { return (size + alignment - 1) & ~(alignment - 1); };
  constexpr std::string_view owner(ELF_NOTE_GNU, sizeof ELF_NOTE_GNU);
  for (ElfW(Nhdr) note{}; notes.size() >= sizeof note;) {
    std::memcpy(&note, notes.data(), sizeof note);
    const std::size_t content = padded(sizeof note + note.n_namesz);
    if (content + note.n_descsz > notes.size()) break;
    if (note.n_type == NT_GNU_BUILD_ID && notes.substr(sizeof note, note.n_namesz) == owner)
      return identity_from_build_id(notes.substr(content, note.n_descsz));
    notes.remove_prefix(std::min(notes.size(), padded(content + note.n_descsz)));
  }
  return {};
}

/// A tool that edits a library, such as patchelf, may leave a note outside of what is loaded.
bool is_loaded(const dl_phdr_info& module, const ElfW(Phdr) & note) {
  return std::any_of(module.dlpi_phdr, module.dlpi_phdr + module.dlpi_phnum, [&](const auto& load) {
    return load.p_type == PT_LOAD && (load.p_flags & PF_R) != 0 && note.p_vaddr >= load.p_vaddr &&
           note.p_vaddr + note.p_filesz <= load.p_vaddr + load.p_filesz;
  });
}

LoadedModule described(const dl_phdr_info& loaded) {
  LoadedModule module;
  module.begin = UINTPTR_MAX;
  module.bias = loaded.dlpi_addr;
  if (loaded.dlpi_name != nullptr) module.path = loaded.dlpi_name;
  for (int index = 0; index < loaded.dlpi_phnum; ++index) {
    const auto& segment = loaded.dlpi_phdr[index];
    const std::uintptr_t begin = module.bias + segment.p_vaddr;
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0) {
      module.begin = std::min(module.begin, begin);
      module.end = std::max<std::uintptr_t>(module.end, begin + segment.p_memsz);
    } else if (segment.p_type == PT_NOTE && module.build_id.empty() && is_loaded(loaded, segment)) {
      const auto* notes = reinterpret_cast<const char*>(begin);  // NOLINT(*-no-int-to-ptr)
      module.build_id = build_id_in({notes, segment.p_filesz}, segment.p_align == 8 ? 8 : 4);
    }
  }
  return module;
}

std::string read_mappings() {
  const NoCancellation no_cancellation;
  std::string text;
  const int file = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
  if (file < 0) return text;
  std::array<char, 4096> block{};
  for (ssize_t size = 0; (size = read(file, block.data(), block.size())) > 0;)
    text.append(block.data(), static_cast<std::size_t>(size));
  close(file);
  return text;
}

/// The file of each module, in the order of their addresses. Empty where none is mapped.
std::vector<std::string_view> files_mapped_at(const std::vector<LoadedModule>& modules,
                                              std::string_view mappings) {
  std::vector<std::string_view> files(modules.size());
  std::size_t index = 0;
  for (const std::string_view line : split(mappings, '\n')) {
    const char* const last = line.data() + line.size();
    std::uintptr_t begin = 0;
    std::uintptr_t end = 0;
    const char* const dash = std::from_chars(line.data(), last, begin, 16).ptr;
    if (dash != last) std::from_chars(dash + 1, last, end, 16);
    for (; index < modules.size() && modules[index].begin < end; ++index) {
      if (modules[index].begin >= begin)
        files[index] = line.substr(std::min(line.find('/'), line.size()));
    }
  }
  return files;
}

/// The loader has no name for the program, and keeps a relative path as `dlopen` got it, perhaps in
/// another working directory. The kernel knows both, also under `ld.so ./program`, where
/// /proc/self/exe is the loader.
void set_file(LoadedModule& module, std::string_view file) {
  constexpr std::string_view deleted = " (deleted)";
  const bool is_still_there = !file.empty() && !ends_with(file, deleted);
  if (ends_with(file, deleted)) file.remove_suffix(deleted.size());
  module.real_path = file.empty() ? module.path : std::string(file);
  if (!starts_with(module.path, "/") || module.build_id.empty()) module.path = module.real_path;
  if (!module.build_id.empty()) return;
  struct stat status {};
  module.build_id = is_still_there && stat(module.path.c_str(), &status) == 0
                        ? identity_from_status(status)
                        : "unknown build of " + module.path;
}

}  // namespace

std::uint64_t loader_generation() {
  std::uint64_t generation = 0;
  visit_modules([&](const dl_phdr_info& first) {
    generation = first.dlpi_adds + first.dlpi_subs;
    return true;
  });
  return generation;
}

std::vector<LoadedModule> loaded_modules() {
  std::vector<LoadedModule> modules;
  bool is_first = true;
  visit_modules([&](const dl_phdr_info& loaded) {
    LoadedModule module = described(loaded);
    module.is_program = std::exchange(is_first, false);
    if (module.begin < module.end) modules.push_back(std::move(module));
    return false;
  });
  std::sort(modules.begin(), modules.end(),
            [](const auto& left, const auto& right) { return left.begin < right.begin; });
  const std::string mappings = read_mappings();
  const std::vector<std::string_view> files = files_mapped_at(modules, mappings);
  for (std::size_t index = 0; index < modules.size(); ++index)
    set_file(modules[index], files[index]);
  return modules;
}

// `address` is not on this thread's stack, so another thread could unload its library while the
// unwinder reads the tables. Hence the visit.
std::uintptr_t function_start(std::uintptr_t address) {
  void* start = nullptr;
  visit_modules([&](const dl_phdr_info& /*first*/) {
    // It expects a return address, and looks at the byte before.
    start = _Unwind_FindEnclosingFunction(
        reinterpret_cast<void*>(address + 1));  // NOLINT(performance-no-int-to-ptr)
    return true;
  });
  return reinterpret_cast<std::uintptr_t>(start);
}

#else

std::uint64_t loader_generation() { return 0; }

std::vector<LoadedModule> loaded_modules() { return {}; }

std::uintptr_t function_start(std::uintptr_t /*address*/) { return 0; }

#endif

}  // namespace kp
