#include "record/clock.hpp"

#include <gtest/gtest.h>

#include "record/recorder.hpp"
#include "support/mock_kokkos.hpp"

namespace kp::test {
namespace {

TEST(Clock, TicksConvertToTheSteadyClocksTime) {
  const Clock clock(Clock::Unit::cheapest);
  sleep_ms(20);
  const std::uint64_t earliest_ns = clock.now_ns();
  const Ticks ticks = clock.now();
  const std::uint64_t latest_ns = clock.now_ns();
  sleep_ms(20);
  const double ns = static_cast<double>(ticks) * clock.read().seconds_per_tick() * 1e9;
  EXPECT_GE(ns, static_cast<double>(earliest_ns) * 0.999);
  EXPECT_LE(ns, static_cast<double>(latest_ns) * 1.001);
}

TEST(Clock, NanosecondsKeepToTheSteadyClock) {
  using Steady = std::chrono::steady_clock;
  const Clock clock;
  const Steady::time_point before_start = Steady::now();
  const std::uint64_t start_ns = clock.now();
  const Steady::time_point after_start = Steady::now();
  sleep_ms(50);
  const std::chrono::duration<double, std::nano> least = Steady::now() - after_start;
  const auto ns = static_cast<double>(clock.now() - start_ns);
  const std::chrono::duration<double, std::nano> most = Steady::now() - before_start;
  EXPECT_GE(ns, least.count() * 0.999);
  EXPECT_LE(ns, most.count() * 1.001);
}

TEST(CycleScale, NeverGoesBackAndStaysCloseForMonthsDespiteNoisyReadings) {
  constexpr double rate = 0.41;
  CycleScale scale;
  int measurements = 0;
  std::uint64_t previous = 0;
  for (unsigned power = 12; power < 54; power += power % 5 == 0 ? 3 : 1) {
    const std::uint64_t edge = std::uint64_t{1} << power;
    for (const std::uint64_t cycles : {edge - 1, edge, edge + 1, edge + edge / 2}) {
      const auto real = static_cast<double>(cycles);
      const std::uint64_t ns = scale.ns_of(
          cycles, [&] { return (real * rate + (++measurements % 2 == 0 ? 30 : -30)) / real; });
      EXPECT_GE(ns, previous) << cycles;
      EXPECT_NEAR(static_cast<double>(ns), real * rate, 65) << cycles;
      previous = ns;
    }
  }
  EXPECT_LE(measurements, 54 - 11);
}

TEST(Clock, EndJustBeforeItsBeginIsNoTime) {
  EXPECT_EQ(ticks_between(10, 7), 0U);
  EXPECT_EQ(ticks_between(7, 10), 3U);
}

TEST(Clock, SectionThatStopsJustBeforeItsStartTakesNoTime) {
  Recorder recorder;
  recorder.annotations.add(SectionEvent{SectionEvent::Action::stop, 0, "moved", {7, 0}, 10});
  const Timing timing = recorder.annotations.image().sections.at("moved");
  EXPECT_EQ(timing.calls, 1U);
  EXPECT_EQ(timing.seconds, 0);
}

}  // namespace
}  // namespace kp::test
