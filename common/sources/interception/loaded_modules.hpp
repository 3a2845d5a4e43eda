// The program and its shared libraries as the dynamic loader has linked them. This works with glibc
// on x86-64 and 64-bit Arm. Elsewhere, no module is listed.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace kp {

/// A word in which the loader puts the address of a function, for one module.
struct ImportSlot {
  enum class Type : std::uint8_t {
    plt,      ///< Until the first call, it may point to a stub of the module that binds it.
    got,      ///< For `-fno-plt`, and where the code takes the function's address.
    variable  ///< A function pointer of the program's own, which starts out as that function.
  };

  std::string_view name;
  std::uintptr_t* word = nullptr;
  Type type = Type::plt;

  std::uintptr_t value() const { return __atomic_load_n(word, __ATOMIC_RELAXED); }
};

/// Another thread can unload a module at any time. So use one, and its slots, only inside
/// `with_modules_held`, and only while the generation is the one in which it was listed.
class LinkedModule {
 public:
  virtual ~LinkedModule() = default;

  /// Without its folder.
  virtual std::string_view file_name() const = 0;
  virtual bool holds(std::uintptr_t address) const = 0;

  virtual bool exports(std::string_view name) const = 0;
  /// The functions that it exports as `name`: several if the symbol has versions.
  virtual std::vector<std::uintptr_t> definitions(std::string_view name) const = 0;
  /// A program that is not position-independent makes its own PLT entry the address of a function
  /// whose address it takes, for the whole process. Returns that entry, or 0.
  virtual std::uintptr_t canonical_plt_entry(std::string_view name) const = 0;

  virtual std::vector<ImportSlot> imports(bool (*is_wanted)(const char* name)) const = 0;
  /// Writes atomically, also to a read-only GOT, unless the slot no longer holds `expected`.
  /// Throws if the system refuses.
  virtual void replace(const ImportSlot& slot, std::uintptr_t expected,
                       std::uintptr_t value) const = 0;
};

/// Runs `work(generation)` while no module can come or go. The generation is above 0, and rises
/// whenever one does. `work` must not call `dlsym` or the like, which would invert the order of the
/// loader's locks.
void with_modules_held(const std::function<void(std::uint64_t)>& work);

/// In the order of loading, so the program is first.
std::vector<std::unique_ptr<LinkedModule>> linked_modules();

/// A library is listed before it is relocated, and writing to it then would corrupt it. This
/// returns once any `dlopen` that another thread is in has ended.
void wait_for_loader();

/// Whether the program's file defines `name`, even without exporting it. False if it is stripped.
bool program_file_defines(std::string_view name);

}  // namespace kp
