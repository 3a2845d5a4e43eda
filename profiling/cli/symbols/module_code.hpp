#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "model/code.hpp"

namespace kp {

/// Why a module gives no names. `what()` is a clause that the names of such modules can follow.
struct UnreadableModule : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// What the files on this machine say of one build of a program or library.
class ModuleCode {
 public:
  /// Throws `UnreadableModule` unless it finds the very build that ran.
  static std::unique_ptr<ModuleCode> open(const Module& module);
  virtual ~ModuleCode() = default;

  /// The readable name of the function whose code holds `offset`. Empty if it has no symbol.
  virtual std::string function_at(std::uint64_t offset) = 0;

  /// The functions that were inlined at `offset`, innermost first, and then the one that holds
  /// them. Without debug information there is only the last, and without a symbol there is none.
  virtual std::vector<SourceLine> frames_at(std::uint64_t offset) = 0;

  /// The mangled names of the same functions, in the same order, without those that have none.
  virtual std::vector<std::string_view> symbols_at(std::uint64_t offset) = 0;
};

}  // namespace kp
