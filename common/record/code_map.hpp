#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "model/code.hpp"

namespace kp {

/// Turns this process's addresses into those that a profile stores. Any thread may use it.
class CodeMap {
 public:
  /// The function that holds `address`, as a stack of one frame. Empty if it is in no module.
  std::string function_at(std::uintptr_t address);

  /// The address itself, likewise. This does not call the loader, so it knows only the modules
  /// that were loaded when `function_at` or a backtrace last looked.
  std::string address_at(std::uintptr_t address);

  /// Those that any stack so far refers to. This does not call the loader.
  std::map<std::string, Module> modules() const;
};

}  // namespace kp
