#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>

#include "base/likely.hpp"
#include "base/system/cycle_counter.hpp"

namespace kp {

using Ticks = std::uint64_t;

constexpr double seconds_of(std::uint64_t ns) { return static_cast<double>(ns) * 1e-9; }

/// Turns cycles into nanoseconds while the run goes on, for any thread and with no lock.
///
/// The result is a line between fixed times at each power of two of cycles. Each time is fixed when
/// it is first needed, by the rate of the whole run so far. So the result never jumps or goes back,
/// and the error of one measurement does not grow with the length of the run.
class CycleScale {
 public:
  /// `ns_per_cycle()` measures the rate. It is called once or so for each doubling of `cycles`.
  template <class Measure>
  std::uint64_t ns_of(std::uint64_t cycles, Measure ns_per_cycle) {
    if (static_cast<std::int64_t>(cycles) < 1) return 0;
    const auto power = static_cast<unsigned>(63 ^ __builtin_clzll(cycles));
    const std::int64_t from = ns_at_power_[power].load(std::memory_order_relaxed);
    const std::int64_t to = ns_at_power_[power + 1].load(std::memory_order_relaxed);
    if (from == 0 || to < from) return fix_times(cycles, power, ns_per_cycle);
    const auto rest = static_cast<std::int64_t>(cycles << (63 - power) & INT64_MAX);
    const double fraction = static_cast<double>(rest) * 0x1p-63;
    return static_cast<std::uint64_t>(
        from + static_cast<std::int64_t>(fraction * static_cast<double>(to - from)));
  }

 private:
  /// Of threads that get here at once, the first fixes each time.
  template <class Measure>
  [[gnu::noinline]] std::uint64_t fix_times(std::uint64_t cycles, unsigned power,
                                            Measure ns_per_cycle) {
    const double ns = static_cast<double>(std::uint64_t{1} << power) * ns_per_cycle();
    const auto fix = [&](unsigned index, double proposal, std::int64_t least) {
      std::int64_t earlier = 0;
      ns_at_power_[index].compare_exchange_strong(
          earlier, std::max(least, static_cast<std::int64_t>(proposal)));
      return ns_at_power_[index].load();
    };
    const std::int64_t from = fix(power, ns, 1);
    if (fix(power + 1, 2 * ns, from) < from) return static_cast<std::uint64_t>(from);
    return ns_of(cycles, ns_per_cycle);
  }

  std::array<std::atomic<std::int64_t>, 64> ns_at_power_{};  ///< 0 until it is fixed.
};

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
  Ticks now() const {
    return KP_LIKELY(counts_cycles_) ? read_cycle_counter() - first_cycle_ : now_ns();
  }
  /// From the cycle counter too, where that is steady: the steady clock costs twice as much.
  std::uint64_t now_ns() const;

  Reading read() const;
  /// Cheaper, and its `ns` are those of `now_ns`.
  Reading read_roughly() const;

 private:
  using Steady = std::chrono::steady_clock;

  std::uint64_t ns_of(Ticks cycles) const;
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
