#include "view-check/type_guess.hpp"

#include <algorithm>

namespace kp::view_check {
namespace {

/// From about 1e-100 to 1e100.
bool is_usual_double(std::uint64_t word) {
  const std::uint64_t exponent = word >> 52U & 0x7ffU;
  return exponent >= 1023 - 332 && exponent <= 1023 + 332;
}

/// From about 1e-20 to 1e20, as half of all random words are.
bool is_usual_float(std::uint32_t half) {
  const std::uint32_t exponent = half >> 23U & 0xffU;
  return exponent >= 127 - 66 && exponent <= 127 + 66;
}

bool has_any(const Tallies& tallies) {
  return std::any_of(tallies.begin(), tallies.end(),
                     [](const Tally& tally) { return tally.count > 0; });
}

}  // namespace

void TypeGuess::add(const Words& words) {
  constexpr std::size_t sample_size = 2048;
  for (std::size_t index = 0, taken = 0; index < words.count && taken < sample_size; ++index) {
    const std::uint64_t word = words.data[index];
    if (index > 0 && word == words.data[index - 1]) continue;
    if (word << 1U == 0 || tag_of_untouched(word) != 0) continue;
    ++taken;
    const bool holds_suspect = is_suspect(word);
    if (!holds_suspect) doubles_.add(is_usual_double(word));
    for (std::size_t side = 0; side < floats_.size(); ++side) {
      const auto half = static_cast<std::uint32_t>(word >> (32 * side));
      if (half << 1U != 0 && !(holds_suspect && is_suspect(half)))
        floats_[side].add(is_usual_float(half));
    }
  }
}

// A double's pattern has 64 bits and is no accident, so it needs little support: a struct may be
// mostly integers. A float's 32 bits do turn up by chance, even in a struct of floats that has
// one double or hash.
ValueType TypeGuess::type_for(const Suspects& suspects) const {
  const auto has = [&](Fault fault) {
    return suspects.doubles[static_cast<std::size_t>(fault)].count > 0;
  };
  if (has(Fault::uninitialized) || has(Fault::freed)) return ValueType::doubles;
  if (has_any(suspects.doubles) && doubles_.is_at_least(25)) return ValueType::doubles;
  const bool may_be_all_int_max =
      suspects.has_gpu_nans && (floats_[0].values == 0 || floats_[1].values == 0);
  const bool are_floats = has_any(suspects.floats) && !may_be_all_int_max &&
                          floats_[0].is_at_least(100) && floats_[1].is_at_least(100);
  return are_floats ? ValueType::floats : ValueType::unknown;
}

}  // namespace kp::view_check
