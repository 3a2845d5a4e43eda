#pragma once

#include <array>
#include <cstdint>

#include "kokkos/view_storage.hpp"
#include "view-check/scan.hpp"

namespace kp::view_check {

/// Tells doubles and floats from integers by a View's other values, for a View whose type the
/// program's symbols do not give. Read as floating-point numbers, integers are absurdly small or
/// NaN, and the lower halves of doubles are of any size.
class TypeGuess {
 public:
  /// Takes a sample of them.
  void add(const Words& words);

  /// `doubles` or `floats` if the suspects are credible as such, and else `unknown`.
  ValueType type_for(const Suspects& suspects) const;

 private:
  /// Of the values that are neither zero, poison nor suspect.
  struct Share {
    std::uint64_t values = 0;
    std::uint64_t of_usual_size = 0;

    void add(bool is_usual) {
      ++values;
      if (is_usual) ++of_usual_size;
    }
    bool is_at_least(std::uint64_t percent) const {
      return 100 * of_usual_size >= percent * values;
    }
  };

  Share doubles_;
  std::array<Share, 2> floats_;  ///< For each half of a word.
};

}  // namespace kp::view_check
