#include "kp/detail/settled_tiles.hpp"

#include <gmock/gmock.h>

namespace kp::test {
namespace {

/// What `SettledTiles` reads of an `MDRangePolicy`.
struct FakePolicy {
  static constexpr std::size_t rank = 2;
  const FakePolicy& space() const { return *this; }
  int concurrency() const { return threads; }

  // NOLINTBEGIN(readability-identifier-naming): Kokkos's names
  detail::TileRequest::Indices m_lower{};
  detail::TileRequest::Indices m_upper{};
  // NOLINTEND(readability-identifier-naming)
  int threads = 4;
};

TEST(SettledTiles, EachLabelBoxAndThreadCountHasItsOwnUpToALimit) {
  static detail::SettledTiles settled;
  for (std::int64_t side = 1; side <= 40; ++side) {
    settled.add({"level", "OpenMP", "", 4, 2, 0, 0, 0, 0, {}, {9, side}, {side, 1}, {}});
  }
  const auto first_side = [](const char* label, const FakePolicy& policy) {
    const detail::TileRequest::Indices* tile = settled.find(label, policy);
    return tile != nullptr ? tile->front() : -1;
  };
  for (const std::int64_t side : {1, 32, 32, 7}) {
    EXPECT_EQ(first_side("level", {{}, {9, side}}), side);
  }
  EXPECT_EQ(first_side("other", {{}, {9, 7}}), -1);
  EXPECT_EQ(first_side("level", {{0, 1}, {9, 7}}), -1);
  EXPECT_EQ(first_side("level", {{}, {9, 7}, 2}), -1);
  EXPECT_EQ(first_side("level", {{}, {9, 33}}), -1);
}

}  // namespace
}  // namespace kp::test
