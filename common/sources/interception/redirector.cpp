#include "sources/interception/redirector.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <map>
#include <stdexcept>

namespace kp {

/// One name, such as `MPI_Send`, over all modules.
struct Redirector::Symbol {
  std::vector<std::uintptr_t> definitions;  ///< In the order of loading.
  bool has_versions = false;
  std::uintptr_t canonical_plt_entry = 0;
  std::uintptr_t in_global_scope = 0;

  bool is_defined_at(std::uintptr_t address) const {
    return std::find(definitions.begin(), definitions.end(), address) != definitions.end();
  }

  /// What the loader would bind a lazy slot to, or 0 if only the loader can tell.
  std::uintptr_t lazy_target() const {
    if (has_versions || definitions.empty()) return 0;
    // Libraries that were opened with `RTLD_LOCAL` each have a search order of their own.
    if (in_global_scope == 0) return definitions.size() == 1 ? definitions.front() : 0;
    // That entry leads back to the program's slot. The program's libraries are searched in order.
    if (in_global_scope == canonical_plt_entry) return definitions.front();
    return is_defined_at(in_global_scope) ? in_global_scope : 0;
  }
};

struct Redirector::Import {
  ImportSlot slot;
  const LinkedModule* module = nullptr;
  const Symbol* symbol = nullptr;
  std::uintptr_t last_value = 0;
};

/// The imports of one generation of modules.
struct Redirector::Survey {
  /// Inside `with_modules_held`.
  Survey(std::uint64_t its_generation, const InterceptedLibrary& library)
      : generation(its_generation) {
    const auto is_library = [&](const auto& module) { return module->exports(library.mark); };
    copies_of_library = std::count_if(modules.begin(), modules.end(), is_library);
    if (copies_of_library == 0) return;
    for (const auto& module : modules) {
      // The library's calls to itself are not the program's, and neither are kp's.
      if (is_library(module) || module->exports("kp_build_id") || !library.is_application(*module))
        continue;
      for (const ImportSlot& slot : module->imports(library.is_wanted))
        imports.push_back({slot, module.get(), &symbol_named(slot.name)});
    }
  }

  const Symbol& symbol_named(std::string_view name) {
    const auto [entry, is_new] = symbols.try_emplace(std::string(name));
    Symbol& symbol = entry->second;
    if (!is_new) return symbol;
    symbol.canonical_plt_entry = modules.front()->canonical_plt_entry(name);
    for (const auto& module : modules) {
      const std::vector<std::uintptr_t> own = module->definitions(name);
      symbol.has_versions = symbol.has_versions || own.size() > 1;
      symbol.definitions.insert(symbol.definitions.end(), own.begin(), own.end());
    }
    return symbol;
  }

  std::uint64_t generation;
  std::vector<std::unique_ptr<LinkedModule>> modules = linked_modules();
  std::ptrdiff_t copies_of_library = 0;
  std::map<std::string, Symbol> symbols;
  std::vector<Import> imports;
};

std::uintptr_t global_symbol(const char* name) {
  const void* address = dlsym(RTLD_DEFAULT, name);
  if (address == nullptr) dlerror();  // The application must not find our error there.
  return reinterpret_cast<std::uintptr_t>(address);
}

Redirector::Redirector(const InterceptedLibrary& library) : library_(library) {}
Redirector::~Redirector() = default;

void Redirector::update() {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return;
  std::unique_ptr<Survey> fresh;
  with_modules_held([&](std::uint64_t generation) {
    if (survey_ != nullptr && generation == survey_->generation) return redirect_changed_slots();
    fresh = std::make_unique<Survey>(generation, library_);
  });
  if (fresh == nullptr) return;

  if (!fresh->imports.empty()) wait_for_loader();
  for (auto& [name, symbol] : fresh->symbols) symbol.in_global_scope = global_symbol(name.c_str());
  survey_ = std::move(fresh);
  // If another thread has loaded more meanwhile, the next call starts again.
  with_modules_held([&](std::uint64_t generation) {
    if (generation == survey_->generation) redirect_changed_slots();
  });
}

/// The loader writes to a slot later on if it was left lazy, or if a thread was binding it just
/// as it was rewritten.
void Redirector::redirect_changed_slots() {
  for (Import& import : survey_->imports) {
    const std::uintptr_t value = import.slot.value();
    if (value == import.last_value) continue;
    import.last_value = value;
    const std::uintptr_t target = target_of(import, value);
    if (target == 0) continue;
    import.last_value = library_.wrapper_for(import.slot.name, target);
    import.module->replace(import.slot, value, import.last_value);
    ever_redirected_.insert(import.slot.word);
  }
}

/// What a wrapper must call in place of a slot that holds `value`, or 0 to leave the slot alone.
std::uintptr_t Redirector::target_of(const Import& import, std::uintptr_t value) const {
  const Symbol& symbol = *import.symbol;
  if (symbol.is_defined_at(value)) return value;
  // A call of the canonical entry goes through the program's slot, and is timed there.
  if (value == 0 || value == symbol.canonical_plt_entry || library_.is_wrapper(value) ||
      import.slot.type == ImportSlot::Type::variable)
    return 0;
  if (import.slot.type == ImportSlot::Type::plt && import.module->holds(value)) {
    // With `RTLD_DEEPBIND`, a library may use another copy than the one in the global scope.
    const bool is_program = import.module == survey_->modules.front().get();
    return is_program || survey_->copies_of_library == 1 ? symbol.lazy_target() : 0;
  }
  // Another tool rewrites slots too. If both took a slot back, each could end up calling the
  // other.
  if (ever_redirected_.count(import.slot.word) == 0) return value;
  throw std::runtime_error(std::string("another tool has taken over the program's ") +
                           library_.name + " calls");
}

}  // namespace kp
