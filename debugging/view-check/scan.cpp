#include "view-check/scan.hpp"

#include <algorithm>
#include <cstring>
#include <optional>

// All of this is integer arithmetic, which cannot raise a floating-point trap.
namespace kp::view_check {
namespace {

constexpr std::uint32_t gpu_float_nan = 0x7fffffff;
constexpr std::size_t words_in_block = 32;

/// The exponent is all ones, and two bits of the fraction are zero, in every other pattern that
/// counts. A small negative integer fails this test, and one random word in 1,024 passes.
constexpr std::uint32_t tested_bits = 0x7f830000;
constexpr std::uint32_t float_infinity = 0x7f800000;

constexpr bool may_be_suspect(std::uint32_t half) {
  return (half & tested_bits) == float_infinity || half == gpu_float_nan;
}

/// Nearly all of a check's time is spent here. The vector type makes it fast at any optimization.
template <bool with_gpu_nans>
bool may_hold_suspect(const std::uint64_t* block) {
  using Halves [[gnu::vector_size(16)]] = std::int32_t;
  Halves hits{};
  for (std::size_t index = 0; index < words_in_block; index += 2) {
    Halves halves;
    std::memcpy(&halves, block + index, sizeof halves);
    hits |= (halves & std::int32_t{tested_bits}) == std::int32_t{float_infinity};
    if constexpr (with_gpu_nans) hits |= halves == std::int32_t{gpu_float_nan};
  }
  return (hits[0] | hits[1] | hits[2] | hits[3]) != 0;
}

Fault fault_of_poison(PoisonTag tag) {
  return (tag & freed_bit) != 0 ? Fault::freed : Fault::uninitialized;
}

std::optional<Fault> fault_of_double(std::uint64_t word) {
  if (word == 0x7fffffffe0000000) return Fault::nan;  // A GPU's float NaN, converted.
  const std::uint64_t magnitude = word << 1U >> 1U;
  if (magnitude == 0x7ff0000000000000) return Fault::infinity;
  // The second is what arithmetic makes of `signaling_NaN()`.
  if (magnitude == 0x7ff8000000000000 || magnitude == 0x7ffc000000000000) return Fault::nan;
  const PoisonTag tag = tag_of_computed_double(word);
  return tag != 0 ? std::optional(fault_of_poison(tag)) : std::nullopt;
}

std::optional<Fault> fault_of_float(std::uint32_t half) {
  const std::uint32_t magnitude = half << 1U >> 1U;
  if (magnitude == float_infinity) return Fault::infinity;
  if (magnitude == 0x7fc00000 || magnitude == 0x7fe00000 || half == gpu_float_nan)
    return Fault::nan;
  const PoisonTag tag = tag_of_computed_float(half);
  return tag != 0 ? std::optional(fault_of_poison(tag)) : std::nullopt;
}

void count_fault(Tallies& tallies, Fault fault, const Tally& more) {
  Tally& tally = tallies[static_cast<std::size_t>(fault)];
  if (tally.count == 0) {
    tally = more;
  } else {
    tally.count += more.count;
  }
}

/// How many of `most` words equal the first. It goes in long steps, and may leave the last few out.
std::size_t equal_words_at(const std::uint64_t* words, std::size_t most) {
  constexpr std::size_t step = 8 * words_in_block;
  std::size_t count = 1;
  while (count + step <= most && words[count] == words[0] &&
         std::equal(words + count, words + count + step, words + count - 1))
    count += step;
  return count;
}

/// For `repeats` equal words from `position` on.
void add_word(Suspects& suspects, std::uint64_t word, std::size_t position, std::size_t repeats) {
  std::array<std::uint32_t, 2> halves{};
  std::memcpy(halves.data(), &word, sizeof word);
  if (const auto fault = fault_of_double(word))
    count_fault(suspects.doubles, *fault, {repeats, position, tag_of_computed_double(word)});
  for (std::size_t side = 0; side < halves.size(); ++side) {
    const std::uint32_t half = halves[side];
    const auto fault = fault_of_float(half);
    if (!fault || (half == gpu_float_nan && !suspects.counts_gpu_nans)) continue;
    if (half == gpu_float_nan) suspects.has_gpu_nans = true;
    count_fault(suspects.floats, *fault,
                {repeats, 2 * position + side, tag_of_computed_float(half)});
  }
}

}  // namespace

void Suspects::add(const Words& words) {
  for (std::size_t start = 0, end = 0; start < words.count; start = end) {
    const std::uint64_t* const block = words.data + start;
    end = std::min(start + words_in_block, words.count);
    if (end - start == words_in_block &&
        !(counts_gpu_nans ? may_hold_suspect<true>(block) : may_hold_suspect<false>(block)))
      continue;
    const std::size_t repeats = equal_words_at(block, words.count - start);
    if (repeats > 1) {  // As in unwritten memory.
      add_word(*this, *block, words.position + start, repeats);
      end = start + repeats;
      continue;
    }
    for (std::size_t index = start; index < end; ++index) {
      const std::uint64_t word = words.data[index];
      if (may_be_suspect(static_cast<std::uint32_t>(word)) ||
          may_be_suspect(static_cast<std::uint32_t>(word >> 32U)))
        add_word(*this, word, words.position + index, 1);
    }
  }
}

bool Suspects::is_empty() const {
  const auto is_none = [](const Tally& tally) { return tally.count == 0; };
  return std::all_of(doubles.begin(), doubles.end(), is_none) &&
         std::all_of(floats.begin(), floats.end(), is_none);
}

bool is_suspect(std::uint64_t word) {
  return fault_of_double(word) || fault_of_float(static_cast<std::uint32_t>(word)) ||
         fault_of_float(static_cast<std::uint32_t>(word >> 32U));
}

}  // namespace kp::view_check
