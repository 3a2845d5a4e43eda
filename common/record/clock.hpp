#pragma once

#include <chrono>
#include <cstdint>

#include "record/cycle_counter.hpp"
#include "record/cycle_scale.hpp"

namespace kp {

using Ticks = std::uint64_t;

/// Times spans. Its ticks are either cycles, which are cheapest to read but whose rate is known
/// exactly only afterwards, or nanoseconds, for tools that need times as they go.
class Clock {
 public:
  enum class Unit : std::uint8_t { cheapest, nanoseconds };

  /// Both kinds of time at one instant.
  struct Reading {
    Ticks ticks = 0;
    std::uint64_t ns = 0;

    double seconds_per_tick() const;
  };

  explicit Clock(Unit unit = Unit::nanoseconds);

  /// Since the clock was made.
  Ticks now() const { return counts_cycles_ ? read_cycle_counter() - first_cycle_ : now_ns(); }
  /// From the cycle counter too, where that is steady: the steady clock costs twice as much.
  std::uint64_t now_ns() const {
    if (!has_cycles_) return steady_ns();
    return scale_.ns_of(read_cycle_counter() - first_cycle_,
                        [this] { return read_cycles().seconds_per_tick() * 1e9; });
  }

  Reading read() const;

 private:
  using Steady = std::chrono::steady_clock;

  std::uint64_t steady_ns() const;
  Reading read_cycles() const;

  const bool has_cycles_ = cycle_counter_is_steady();
  bool counts_cycles_;
  Steady::time_point start_ = Steady::now();
  Ticks first_cycle_ = 0;
  mutable CycleScale scale_;
};

/// Counters of different cores can differ by a few cycles, so an end may precede its begin.
constexpr Ticks ticks_between(Ticks begin, Ticks end) {
  return static_cast<std::int64_t>(end - begin) > 0 ? end - begin : 0;
}

}  // namespace kp
