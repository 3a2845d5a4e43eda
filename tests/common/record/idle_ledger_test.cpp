#include "record/idle_ledger.hpp"

#include <gtest/gtest.h>

#include <random>

namespace kp {
namespace {

/// Each step of 100 us: the host launches for 10 us, waits in a fence for 60 us, and computes for
/// 30 us. The GPU works from 5 to 65 us, so it idles for 5, 5 and 30 us of those.
TEST(IdleLedger, RandomLooksFindWhereTheHostWasThoughEachStayIsShort) {
  constexpr std::uint64_t steps = 200'000;
  constexpr double mean_ns = 250'000;
  const std::array<Node, 3> places{};
  const std::array<std::uint64_t, 3> ends{10'000, 70'000, 100'000};
  std::minstd_rand random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same on every run
  std::exponential_distribution<double> wait(1 / mean_ns);
  BusyTime busy;
  IdleLedger ledger;
  std::uint64_t look = 0;
  for (std::uint64_t step = 0; step < steps; ++step) {
    const std::uint64_t begin = step * 100'000;
    for (std::size_t place = 0; place < places.size(); ++place) {
      const std::uint64_t event = begin + ends.at(place);
      if (event < look) continue;
      ledger.add({&places.at(place), look, event, mean_ns, 1, step + 1});
      look = event + static_cast<std::uint64_t>(wait(random));
    }
    ledger.settle(busy, step);  // This step's record has not come.
    busy.add(begin + 5000, begin + 65'000);
  }
  IdleLedger::Image idle = ledger.image(busy);
  EXPECT_NEAR(idle[&places.at(0)].seconds, 1, 0.06);
  EXPECT_NEAR(idle[&places.at(1)].seconds, 1, 0.06);
  EXPECT_NEAR(idle[&places.at(2)].seconds, 6, 0.15);
}

TEST(IdleLedger, StaysThatAreThinnedOutKeepTheirWeight) {
  const Node place;
  IdleLedger ledger;
  for (std::uint64_t stay = 0; stay < 200'000; ++stay)
    ledger.add({&place, stay * 1000, stay * 1000 + 500, 0, 1, 1});
  EXPECT_NEAR(ledger.image(BusyTime())[&place].seconds, 0.1, 1e-9);
}

TEST(IdleLedger, WaitIsBlamedOnlyForAsLongAsItTook) {
  BusyTime busy;
  busy.add(0, 1000);
  const Node wait;
  const Node host_code;
  IdleLedger ledger;
  ledger.add({&host_code, 1000, 9000, 0, 1, 0, &wait, 2000});
  ledger.add({&host_code, 9000, 9500, 0, 1, 0, &wait, 2000});
  IdleLedger::Image image = ledger.image(busy);
  EXPECT_DOUBLE_EQ(image[&wait].seconds_after, 1e-6);
  EXPECT_DOUBLE_EQ(image[&host_code].seconds, 8.5e-6);
}

}  // namespace
}  // namespace kp
