// The profile is loaded long after the program was linked, too late to define `MPI_Send` as PMPI
// tools do. So it rewrites the slots through which each module calls MPI. A wrapper goes on to
// whatever its slot led to, which keeps other PMPI tools in the chain.
//
// Slots for `PMPI_` names are rewritten too. Fortran bindings call those, and so does a PMPI tool
// that is linked into the program, whose `MPI_` functions the program calls with no slot. The core
// ignores a call inside another, so none counts twice.
#include "sources/mpi/interception.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <set>
#include <stdexcept>

#include "base/rank.hpp"
#include "base/text/strings.hpp"
#include "sources/mpi/call_wrappers.hpp"
#include "sources/mpi/loaded_modules.hpp"
#include "sources/mpi/timed_functions.hpp"

namespace kp {
namespace {

/// Only a real MPI defines this: neither PMPI tools nor the stubs of serial builds do.
constexpr const char* mark_of_mpi = "PMPI_Init";

std::string_view without_profiling_prefix(std::string_view name) {
  return name.substr(name.front() == 'P' ? 1 : 0);
}

bool is_timed_symbol(const char* name) {
  if (*name == 'P') ++name;
  return *name == 'M' && std::strncmp(name, "MPI_", 4) == 0 && is_timed_mpi_function(name);
}

/// MPI's calls to itself are not the program's, and neither are those of kp's merge.
bool belongs_to_application(const LinkedModule& module) {
  const bool is_open_mpi_component = starts_with(module.file_name(), "mca_");
  return !module.exports(mark_of_mpi) && !is_open_mpi_component && !module.exports("kp_build_id");
}

/// As the loader does, this keeps the library that defines `name` from being unloaded.
std::uintptr_t global_symbol(const char* name) {
  const void* address = dlsym(RTLD_DEFAULT, name);
  if (address == nullptr) dlerror();  // The application must not find our error there.
  return reinterpret_cast<std::uintptr_t>(address);
}

/// One name, such as `MPI_Send`, over all modules.
struct Symbol {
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

struct Import {
  ImportSlot slot;
  const LinkedModule* module = nullptr;
  const Symbol* symbol = nullptr;
  std::uintptr_t last_value = 0;
};

/// The MPI imports of one generation of modules.
struct Survey {
  /// Inside `with_modules_held`.
  explicit Survey(std::uint64_t its_generation) : generation(its_generation) {
    mpi_libraries = std::count_if(modules.begin(), modules.end(),
                                  [](const auto& module) { return module->exports(mark_of_mpi); });
    if (mpi_libraries == 0) return;
    is_mpi_in_program = modules.front()->exports(mark_of_mpi);
    for (const auto& module : modules) {
      if (!belongs_to_application(*module)) continue;
      for (const ImportSlot& slot : module->imports(is_timed_symbol))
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
  std::ptrdiff_t mpi_libraries = 0;
  bool is_mpi_in_program = false;
  std::map<std::string, Symbol> symbols;
  std::vector<Import> imports;
};

class Redirector {
 public:
  void update() {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock) return;
    const bool is_first = survey_ == nullptr;
    std::unique_ptr<Survey> fresh;
    with_modules_held([&](std::uint64_t generation) {
      if (!is_first && generation == survey_->generation) return redirect_changed_slots();
      fresh = std::make_unique<Survey>(generation);
    });
    if (fresh == nullptr) return;

    if (is_first) refuse_unreachable_mpi(*fresh);
    if (!fresh->imports.empty()) wait_for_loader();
    for (auto& [name, symbol] : fresh->symbols)
      symbol.in_global_scope = global_symbol(name.c_str());
    survey_ = std::move(fresh);
    // If another thread has loaded more meanwhile, the next call starts again.
    with_modules_held([&](std::uint64_t generation) {
      if (generation == survey_->generation) redirect_changed_slots();
    });
  }

 private:
  /// Without this, the report would say that the program spends no time in MPI.
  static void refuse_unreachable_mpi(const Survey& survey) {
    if (survey.modules.empty() && global_symbol(mark_of_mpi) != 0)
      throw std::runtime_error("that needs Linux with glibc, on x86-64 or 64-bit Arm");
    if (survey.is_mpi_in_program ||
        (survey.mpi_libraries == 0 && has_launcher() && program_file_defines(mark_of_mpi)))
      throw std::runtime_error("the program is linked to MPI statically; link its shared library");
  }

  /// The loader writes to a slot later on if it was left lazy, or if a thread was binding it just
  /// as it was rewritten.
  void redirect_changed_slots() {
    for (Import& import : survey_->imports) {
      const std::uintptr_t value = import.slot.value();
      if (value == import.last_value) continue;
      import.last_value = value;
      const std::uintptr_t target = target_of(import, value);
      if (target == 0) continue;
      import.last_value = mpi_wrapper_for(without_profiling_prefix(import.slot.name), target);
      import.module->replace(import.slot, value, import.last_value);
      ever_redirected_.insert(import.slot.word);
    }
  }

  /// What a wrapper must call in place of a slot that holds `value`, or 0 to leave the slot alone.
  std::uintptr_t target_of(const Import& import, std::uintptr_t value) const {
    const Symbol& symbol = *import.symbol;
    if (symbol.is_defined_at(value)) return value;
    // A call of the canonical entry goes through the program's slot, and is timed there.
    if (value == 0 || value == symbol.canonical_plt_entry || is_mpi_wrapper(value) ||
        import.slot.type == ImportSlot::Type::variable)
      return 0;
    if (import.slot.type == ImportSlot::Type::plt && import.module->holds(value)) {
      // With `RTLD_DEEPBIND`, a library may use another MPI than the one in the global scope.
      const bool is_program = import.module == survey_->modules.front().get();
      return is_program || survey_->mpi_libraries == 1 ? symbol.lazy_target() : 0;
    }
    // Another tool rewrites slots too. If both took a slot back, each could end up calling the
    // other.
    if (ever_redirected_.count(import.slot.word) == 0) return value;
    throw std::runtime_error("another tool has taken over the program's MPI calls");
  }

  std::mutex mutex_;
  std::unique_ptr<Survey> survey_;
  std::set<const std::uintptr_t*> ever_redirected_;
};

}  // namespace

void redirect_mpi_calls() {
  static auto* const redirector = new Redirector();
  redirector->update();
}

}  // namespace kp
