#include "tool-support/timelines/lanes.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace kp::test {
namespace {

TEST(Lanes, EachIntervalGoesToTheFirstLaneThatItExtends) {
  std::mt19937 random(1);
  Lanes lanes;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> extents;
  for (int interval = 0; interval < 1000; ++interval) {
    const std::uint64_t begin = random() % 1000;
    const std::uint64_t end = begin + 1 + random() % 100;
    auto lane = std::find_if(extents.begin(), extents.end(), [&](const auto& extent) {
      return end <= extent.first || begin >= extent.second;
    });
    if (lane == extents.end()) lane = extents.emplace(lane, begin, end);
    *lane = {std::min(lane->first, begin), std::max(lane->second, end)};
    ASSERT_EQ(lanes.place(begin, end), static_cast<std::size_t>(lane - extents.begin()));
  }
  EXPECT_GT(extents.size(), 64U);
}

}  // namespace
}  // namespace kp::test
