#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/reentrant_mutex.hpp"
#include "base/system/loaded_code.hpp"
#include "model/code.hpp"

namespace kp {

/// Turns this process's addresses into those that a profile stores. Any thread may use it. No other
/// lock is taken inside its own, and it leaves `errno` alone.
class CodeMap {
 public:
  /// The function that holds `address`, as a stack of one frame. Empty if it is in no module, and a
  /// phrase if it is kp's. Code that has no tables for unwinding gets the offset 0, which stands
  /// for its whole module.
  std::string function_at(std::uintptr_t address);

  /// The address itself, likewise. This does not call the loader, so it knows only the modules
  /// that were loaded when `function_at` or a backtrace last looked.
  std::string address_at(std::uintptr_t address);

  /// This thread's stack, from the frame that called kp.
  std::string backtrace(StackFingerprint& fingerprint);

  /// Those that any stack so far refers to. This does not call the loader.
  std::map<std::string, Module> modules() const;

 private:
  struct Entry {
    LoadedModule module;
    std::string key;
    bool is_kp = false;
    bool is_referred_to = false;
  };

  static std::vector<Entry> entries_now();
  void follow_loader();
  /// These need the lock.
  Entry* entry_at(std::uintptr_t address);
  CodeAddress refer_to(Entry& entry, std::uintptr_t address);

  mutable ReentrantMutex mutex_;
  std::atomic<std::uint64_t> generation_{0};  ///< The loader's, when `loaded_` was listed.
  std::vector<Entry> loaded_;
  std::map<std::string, Module> referred_to_;
};

}  // namespace kp
