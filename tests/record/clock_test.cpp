#include "record/clock.hpp"

#include <gtest/gtest.h>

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

TEST(Clock, EndJustBeforeItsBeginIsNoTime) {
  EXPECT_EQ(ticks_between(10, 7), 0U);
  EXPECT_EQ(ticks_between(7, 10), 3U);
}

}  // namespace
}  // namespace kp::test
