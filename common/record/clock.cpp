#include "record/clock.hpp"

#include "model/ratio.hpp"

namespace kp {

double Clock::Reading::seconds_per_tick() const {
  return ratio(static_cast<double>(ns), static_cast<double>(ticks)) * 1e-9;
}

Clock::Clock(Unit unit) : counts_cycles_(unit == Unit::cheapest && cycle_counter_is_steady()) {
  if (!counts_cycles_) return;
  const Reading origin = read();
  start_ += std::chrono::nanoseconds(origin.ns);
  first_cycle_ = origin.ticks;
}

Clock::Reading Clock::read() const {
  if (!counts_cycles_) {
    const std::uint64_t ns = now_ns();
    return {ns, ns};
  }
  // Being descheduled between the two reads would skew every time, so the tightest try counts.
  Reading best;
  Ticks best_gap = UINT64_MAX;
  for (int attempt = 0; attempt < 5; ++attempt) {
    const Ticks before = now();
    const std::uint64_t ns = now_ns();
    const Ticks gap = now() - before;
    if (gap >= best_gap) continue;
    best_gap = gap;
    best = {before + gap / 2, ns};
  }
  return best;
}

}  // namespace kp
