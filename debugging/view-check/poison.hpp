// The values that are written into memory which must not be read.
//
// Programs copy unwritten memory all the time, as when they resize a View, and that is no fault. So
// the poison is a signalling NaN: a copy leaves it as it is, and arithmetic makes it a quiet NaN
// with the same payload. Only the quiet one is a finding. Its payload says which View it came from.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>

namespace kp::view_check {

/// The 13 bits that a poison carries. 0 is no poison.
using PoisonTag = std::uint32_t;

constexpr PoisonTag freed_bit = 0x1000;

/// A hash, so that a poison which arrives from another rank means the same there.
PoisonTag tag_of_label(std::string_view label);

/// The type of a View is not known, so this word is a signalling NaN both as a double and, in its
/// lower half, as a float. Its upper half cannot be one too. A conversion between double and float
/// keeps the tag. Where zeros overwrite a part of it, as in a padded struct, no infinity is left.
constexpr std::uint64_t poison_word(PoisonTag tag) {
  return std::uint64_t{0x7ff40000U | tag} << 32U | 0x7fa00003U | tag << 3U;
}

/// The tag of a poison that is as it was written, or else 0.
constexpr PoisonTag tag_of_untouched(std::uint64_t word) {
  const auto tag = static_cast<PoisonTag>(word >> 32U & 0x1fffU);
  return word == poison_word(tag) ? tag : 0;
}

/// The tag of a double that was computed from a poison, or else 0.
constexpr PoisonTag tag_of_computed_double(std::uint64_t word) {
  constexpr std::uint64_t quiet = std::uint64_t{1} << 51U;
  constexpr std::uint64_t kept_by_a_float = ~std::uint64_t{0} << 29U;
  const auto tag = static_cast<PoisonTag>(word >> 32U & 0x1fffU);
  const std::uint64_t magnitude = word << 1U >> 1U;
  const std::uint64_t expected = poison_word(tag) | quiet;
  return magnitude == expected || magnitude == (expected & kept_by_a_float) ? tag : 0;
}

/// The same for a float.
constexpr PoisonTag tag_of_computed_float(std::uint32_t word) {
  return (word & 0x7fff0007U) == 0x7fe00003U ? word >> 3U & 0x1fffU : 0;
}

/// The labels behind the tags. Several labels may share a tag.
class PoisonSources {
 public:
  void add(PoisonTag tag, std::string_view label);
  /// The end of a new View cannot be poisoned, and may still hold the poison of a freed one.
  void note_reuse(PoisonTag freed, std::string_view new_label);

  /// Such as `uninitialized memory of View "a"`.
  std::string describe(PoisonTag tag) const;

 private:
  struct Labels {
    std::set<std::string> first_few;
    bool has_more = false;

    void add(std::string_view label);
    std::string text() const;
  };

  std::map<PoisonTag, Labels> poisoned_;
  std::map<PoisonTag, Labels> reusing_;
};

}  // namespace kp::view_check
