#include "record/busy_time.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

namespace kp::test {
namespace {

TEST(BusyTime, IsTheUnionOfIntervalsInAnyOrder) {
  std::mt19937 random(5);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a repeatable test
  std::vector<bool> covered(100'100);
  BusyTime busy;
  for (int interval = 0; interval < 3000; ++interval) {
    const std::uint64_t begin = random() % 100'000;
    const std::uint64_t end = begin + random() % 100;
    busy.add(begin, end);
    for (std::uint64_t ns = begin; ns < end; ++ns) covered[ns] = true;
  }
  EXPECT_DOUBLE_EQ(busy.seconds(),
                   static_cast<double>(std::count(covered.begin(), covered.end(), true)) * 1e-9);
}

TEST(BusyTime, StaysExactWhenAKernelThatOutlastedAllOthersComesLast) {
  constexpr std::uint64_t intervals = 10 * BusyTime::exact_intervals;
  BusyTime busy;
  for (std::uint64_t index = 1; index <= intervals; ++index) busy.add(index * 10, index * 10 + 3);
  EXPECT_DOUBLE_EQ(busy.seconds(), 3e-9 * intervals);
  busy.add(0, intervals * 10);
  EXPECT_DOUBLE_EQ(busy.seconds(), 1e-9 * (intervals * 10 + 3));
}

}  // namespace
}  // namespace kp::test
