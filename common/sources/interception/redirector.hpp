// The profile is loaded long after the program was linked, too late to define a library's function
// as PMPI tools do. So it rewrites the slots through which each module calls that function. A
// wrapper goes on to whatever its slot led to, which keeps other such tools in the chain.
#pragma once

#include <memory>
#include <mutex>
#include <set>

#include "sources/interception/loaded_modules.hpp"

namespace kp {

struct InterceptedLibrary {
  const char* name;  ///< For messages.
  const char* mark;  ///< A symbol that only the library itself defines.
  bool (*is_wanted)(const char* symbol);
  /// Whether the module's calls count, if it is neither the library nor kp.
  bool (*is_application)(const LinkedModule& module);
  /// A function that stands in for `target`, which is a definition of `symbol`. It may throw.
  std::uintptr_t (*wrapper_for)(std::string_view symbol, std::uintptr_t target);
  bool (*is_wrapper)(std::uintptr_t address);
};

/// Sends the application's calls of one library through wrappers. It is never destroyed.
class Redirector {
 public:
  explicit Redirector(const InterceptedLibrary& library);
  ~Redirector();
  Redirector(const Redirector&) = delete;
  Redirector& operator=(const Redirector&) = delete;

  /// Rewrites the slots that are new since the last call. Throws a message for the user if it
  /// cannot.
  void update();

 private:
  struct Symbol;
  struct Import;
  struct Survey;

  void redirect_changed_slots();
  std::uintptr_t target_of(const Import& import, std::uintptr_t value) const;

  const InterceptedLibrary library_;
  std::mutex mutex_;
  std::unique_ptr<Survey> survey_;
  std::set<const std::uintptr_t*> ever_redirected_;
};

/// 0 if there is none. As the loader does, this keeps the library that defines `name` from being
/// unloaded.
std::uintptr_t global_symbol(const char* name);

}  // namespace kp
