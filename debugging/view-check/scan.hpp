// Finds the bit patterns of NaNs and infinities in memory whose type is not known.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "view-check/poison.hpp"

namespace kp::view_check {

/// A part of a View, in host memory.
struct Words {
  const std::uint64_t* data = nullptr;
  std::size_t count = 0;
  std::size_t position = 0;  ///< Of the first, in words from the start of the View.
};

enum class Fault : std::uint8_t { uninitialized, freed, nan, infinity };
constexpr std::size_t fault_count = 4;

/// The values that show one fault.
struct Tally {
  std::uint64_t count = 0;
  std::uint64_t first_index = 0;
  PoisonTag first_tag = 0;
};

/// By `Fault`.
using Tallies = std::array<Tally, fault_count>;

/// What a View holds if it is one of doubles, and if it is one of floats.
///
/// Most NaNs are also ordinary integers, such as -1. So only those count that processors and
/// `numeric_limits` make, and those that were computed from a poison.
struct Suspects {
  Tallies doubles{};
  Tallies floats{};
  /// An NVIDIA GPU's float NaN is also `INT_MAX`, so it counts only in a run that uses such a GPU.
  bool counts_gpu_nans = false;
  bool has_gpu_nans = false;

  void add(const Words& words);
  bool is_empty() const;
};

/// Whether `Suspects` would count the word, or half of it.
bool is_suspect(std::uint64_t word);

}  // namespace kp::view_check
