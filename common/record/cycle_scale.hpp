#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "base/single_writer_atomic.hpp"

namespace kp {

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
    const auto real =
        static_cast<double>(std::max<std::int64_t>(1, static_cast<std::int64_t>(cycles)));
    const Line& line = lines_[power_of(real)];
    if (line.slope == 0) return first_on_line(real, ns_per_cycle);
    return line.at(real);
  }

 private:
  static constexpr unsigned powers = 64;

  struct Line {
    SingleWriterAtomic<double> first_cycle;
    std::atomic<double> first_ns{0};
    SingleWriterAtomic<double> slope;  ///< Set last.

    std::uint64_t at(double cycles) const {
      const double ns = first_ns.load(std::memory_order_relaxed) + (cycles - first_cycle) * slope;
      return static_cast<std::uint64_t>(static_cast<std::int64_t>(ns));
    }
  };

  static unsigned power_of(double cycles) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &cycles, sizeof bits);
    return static_cast<unsigned>((bits >> 52U) - 1023) % powers;
  }

  /// Threads that get here at once agree on the two times, and so store the same line.
  template <class Measure>
  [[gnu::noinline]] std::uint64_t first_on_line(double cycles, Measure ns_per_cycle) {
    const unsigned power = power_of(cycles);
    const double rate = ns_per_cycle();
    const double first_cycle = std::ldexp(1.0, static_cast<int>(power));
    const double first_ns = fix(lines_[power].first_ns, first_cycle * rate);
    const double last_ns = fix(lines_[power + 1].first_ns, 2 * first_cycle * rate);
    lines_[power].first_cycle = first_cycle;
    lines_[power].slope = std::max(0.0, last_ns - first_ns) / first_cycle;
    return lines_[power].at(cycles);
  }

  static double fix(std::atomic<double>& ns, double proposal) {
    double earlier = 0;
    return ns.compare_exchange_strong(earlier, proposal) ? proposal : earlier;
  }

  std::array<Line, powers + 1> lines_;
};

}  // namespace kp
