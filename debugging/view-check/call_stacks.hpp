#pragma once

#include <map>
#include <string>
#include <vector>

#include "kokkos/view_storage.hpp"
#include "record/code_map.hpp"

namespace kp::view_check {

/// Takes backtraces, which is cheap, and looks them up in the program's files, which is not.
class CallStacks {
 public:
  /// This thread's. Any thread may call this; the other functions need the tool's lock.
  std::string here();

  /// For each stack, `at <place>` and then `called from <place>`, if that much is known.
  std::vector<std::vector<std::string>> places(std::vector<std::string> stacks) const;

  /// That of a View which was allocated from `stack`, by the symbols and the debug information.
  ValueType value_type(const std::string& stack);

 private:
  CodeMap code_;
  std::map<std::string, ValueType> types_by_stack_;
};

}  // namespace kp::view_check
