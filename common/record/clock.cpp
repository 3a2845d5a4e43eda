#include "record/clock.hpp"

#include "model/arithmetic.hpp"

namespace kp {

double Clock::Reading::seconds_per_tick() const {
  return ratio(static_cast<double>(ns), static_cast<double>(ticks)) * 1e-9;
}

Clock::Clock(Unit unit) : counts_cycles_(unit == Unit::cheapest && has_cycles_) {
  if (!has_cycles_) return;
  const Reading origin = read_cycles();
  start_ += std::chrono::nanoseconds(origin.ns);
  first_cycle_ = origin.ticks;
}

inline std::uint64_t Clock::ns_of(Ticks cycles) const {
  return scale_.ns_of(cycles, [this] { return read_cycles().seconds_per_tick() * 1e9; });
}

std::uint64_t Clock::now_ns() const {
  return has_cycles_ ? ns_of(read_cycle_counter() - first_cycle_) : steady_ns();
}

Clock::Reading Clock::read_roughly() const {
  const Ticks ticks = now();
  return {ticks, counts_cycles_ ? ns_of(ticks) : ticks};
}

std::uint64_t Clock::steady_ns() const {
  return static_cast<std::uint64_t>(std::chrono::nanoseconds(Steady::now() - start_).count());
}

Clock::Reading Clock::read() const {
  if (counts_cycles_) return read_cycles();
  const std::uint64_t ns = now_ns();
  return {ns, ns};
}

Clock::Reading Clock::read_cycles() const {
  // Being descheduled between the two reads would skew every time, so the tightest try counts.
  Reading best;
  Ticks best_gap = UINT64_MAX;
  for (int attempt = 0; attempt < 5; ++attempt) {
    const Ticks before = read_cycle_counter() - first_cycle_;
    const std::uint64_t ns = steady_ns();
    const Ticks gap = read_cycle_counter() - first_cycle_ - before;
    if (gap >= best_gap) continue;
    best_gap = gap;
    best = {before + gap / 2, ns};
  }
  return best;
}

}  // namespace kp
