#pragma once

#include <cstdint>
#include <unordered_map>

#include "model/code.hpp"
#include "record/code_map.hpp"

namespace kp {

/// Learns where in the program each call path and View is used. Any thread may use it.
class SiteLedger {
 public:
  /// By subject. Only the shares of a subject's sites count, and not the sum of their `calls`.
  using Image = std::unordered_map<const void*, Sites>;

  explicit SiteLedger(CodeMap& code) : code_(code) {}

  /// Takes this thread's backtrace for one call of `subject`, which is a `Node`, or a View's
  /// `Label`. Returns how many of its calls to skip before the next.
  std::int32_t sample(const void* subject);

  /// This does not call the loader.
  Image image() const;

 private:
  CodeMap& code_;
};

}  // namespace kp
