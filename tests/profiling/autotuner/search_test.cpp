#include "autotuner/search.hpp"

#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <limits>
#include <random>

#include "autotuner/tile_limits.hpp"

namespace kp::test {
namespace {

using tuning::Point;
using tuning::Search;
using tuning::Space;
using Landscape = std::function<double(const Point&)>;

constexpr unsigned seeds = 40;

double uniform(std::mt19937& random) { return static_cast<double>(random()) / std::mt19937::max(); }

double normal(std::mt19937& random) {
  return 2 * (uniform(random) + uniform(random) + uniform(random) - 1.5);
}

/// Scatters each cost by `spread`, triples one in twenty, and starts with a slow warm-up.
Search noisy_search(const Space& space, const Landscape& cost, double spread, unsigned seed) {
  std::mt19937 random(seed);
  Search search(space);
  for (int trial = 0; !search.result() && trial < 1000; ++trial) {
    EXPECT_TRUE(space.allows(search.next()));
    double noise = 1 + spread * normal(random);
    if (uniform(random) < 0.05) noise *= 3;
    search.record(cost(search.next()) * noise * (1 + 2 * std::exp(-trial / 3.0)));
  }
  EXPECT_LE(search.trials().size(), 99U);
  return search;
}

/// How many of the searches chose a point whose true cost is above `limit`.
unsigned misses(const Space& space, const Landscape& cost, double spread, double limit) {
  unsigned count = 0;
  for (unsigned seed = 0; seed < seeds; ++seed) {
    const std::optional<Search::Result> result = noisy_search(space, cost, spread, seed).result();
    if (!result || cost(result->choice) > limit) ++count;
  }
  return count;
}

/// 1 at `best`, and 2 at a distance of `width`.
Landscape bowl(const std::vector<double>& best, double width) {
  return [=](const Point& point) {
    double cost = 1;
    for (std::size_t axis = 0; axis < point.size(); ++axis) {
      cost += std::pow((static_cast<double>(point[axis]) - best[axis]) / width, 2);
    }
    return cost;
  };
}

TEST(Search, FindsTheBottomOfANoisyBowl) {
  EXPECT_LE(misses({{{12}, {12}}, {1, 11}}, bowl({6, 2}, 4), 0.05, 1.1), 2U);
  EXPECT_LE(misses({{{9}, {9}, {9}}, {1, 1, 8}}, bowl({5, 2, 6}, 4), 0.05, 1.1), 4U);
}

TEST(Search, CrossesLongAxes) {
  EXPECT_LE(misses({{{256}, {256}}, {0, 0}}, bowl({200, 77}, 60), 0.02, 1.1), 2U);
}

TEST(Search, FollowsALimit) {
  const Space space{{{12}, {12}}, {0, 0}, [](const Point& at) { return at[0] + at[1] <= 11; }};
  const Landscape cost = bowl({11, 6}, 5);
  EXPECT_LE(misses(space, cost, 0.02, 1.1 * cost({8, 3})), 2U);
}

TEST(Search, FindsTheOneGoodCategory) {
  const Landscape cost = [](const Point& point) { return point[0] == 17 ? 1 : 2; };
  EXPECT_LE(misses({{{30, false}}, {0}}, cost, 0.05, 1), 3U);
}

TEST(Search, KeepsTheStartAgainstLuck) {
  const Space space{{{12}, {12}}, {1, 11}};
  const Landscape cost = [&](const Point& point) { return point == space.start ? 1 : 1.04; };
  EXPECT_EQ(misses(space, cost, 0.02, 1), 0U);
  EXPECT_LE(misses(space, cost, 0.10, 1), 3U);
}

/// Of 200 searches, as on 16 threads of a shared Xeon: each cost scatters, the pace drifts over
/// some 15 trials, and a very slow tile leaves the caches cold for the next few.
unsigned misses_on_shared_host(const Space& space, const Landscape& cost, double spread,
                               double limit) {
  unsigned count = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    Search search(space);
    double pace = 1.3 * spread * normal(random);
    double cold = 0;
    while (!search.result()) {
      const double own = cost(search.next());
      search.record((own + cold) * std::exp(pace + spread * normal(random)));
      pace = 0.93 * pace + 0.48 * spread * normal(random);
      cold = std::max(0.72 * cold, own > 4 ? 0.6 : own > 2 ? 0.2 : 0);
    }
    if (cost(search.result().value_or(Search::Result{space.start}).choice) > limit) ++count;
  }
  return count;
}

// A transposition: the best tiles are 16 wide and at least 64 high, amid many that are 30% slower.
TEST(Search, FindsANarrowTrenchBesideSlowTilesOnASharedHost) {
  const Space space{{{12}, {12}}, {1, 11}, [](const Point& at) {
                      return at[0] + at[1] >= 4 && at[0] + at[1] <= 18;
                    }};
  const Landscape cost = [](const Point& at) {
    constexpr std::array by_width{12.0, 6.0, 4.1, 1.27, 1.03, 1.3, 1.35, 1.55, 2.3, 2.5, 2.9, 3.1};
    const double shortfall = 6 - std::min(6.0, static_cast<double>(at[0]));
    return std::max(by_width.at(at[1]), 1 + 0.12 * shortfall);
  };
  EXPECT_LE(misses_on_shared_host(space, cost, 0.13, 1.1), 12U);
}

// A stencil: the default's whole rows are right, and more of them in a tile gain a little.
TEST(Search, TakesAModestGainButNoLossOnASharedHost) {
  const Space space{{{9}, {9}, {9}}, {1, 1, 8}};
  const auto stencil = [](double gain) -> Landscape {
    return [gain](const Point& at) {
      constexpr std::array by_width{6.0, 3.7, 2.6, 2.1, 1.8, 1.5, 1.3, 1.45, 1.0};
      const double from_best = std::abs(static_cast<double>(at[0] + at[1]) - 6);
      return by_width.at(at[2]) * (1 + gain * from_best / 4);
    };
  };
  EXPECT_LE(misses_on_shared_host(space, stencil(0.15), 0.06, 1.1), 6U);
  const Landscape worse = [&](const Point& at) {
    return at == space.start ? 1 : 1.04 * stencil(0.05)(at);
  };
  EXPECT_LE(misses_on_shared_host(space, worse, 0.06, 1.03), 2U);
}

/// Of 400 searches in which the start is best, and a third of the tiles are only 5 to 15% slower.
unsigned false_switches(const std::function<double(std::mt19937&, double cost)>& disturb) {
  const Space space{{{12}, {12}}, {1, 11}};
  const auto cost = [&](const Point& at) {
    if (at == space.start) return 1.0;
    return at[1] < 8 ? 2.0 : 1.05 + 0.02 * static_cast<double>((at[0] * 7 + at[1]) % 6);
  };
  unsigned count = 0;
  for (unsigned seed = 0; seed < 400; ++seed) {
    std::mt19937 random(seed);
    Search search(space);
    while (!search.result()) {
      const double scatter = 1 + 0.2 * uniform(random);
      search.record(disturb(random, cost(search.next()) * scatter));
    }
    if (search.result().value_or(Search::Result{}).choice != space.start) ++count;
  }
  return count;
}

TEST(Search, SeldomLeavesTheBestStartIfOtherJobsHoldUpLaunches) {
  const auto hold_up = [](std::mt19937& random, double cost) {
    return random() % 3 == 0 ? cost + 1.5 * uniform(random) : cost;
  };
  EXPECT_LE(false_switches(hold_up), 8U);
}

TEST(Search, SeldomLeavesTheBestStartIfTheMachineHasSlowSpells) {
  bool is_slow = false;
  const auto in_spells = [&](std::mt19937& random, double cost) {
    if (random() % 12 == 0) is_slow = !is_slow;
    return is_slow ? 2 * cost : cost;
  };
  EXPECT_LE(false_switches(in_spells), 8U);
}

TEST(Search, SettlesOnCostsThatHaveUnderflowed) {
  Search search(Space{{{12}}, {0}});
  while (!search.result())
    search.record(search.next()[0] == 0 ? 1 : 3 * std::numeric_limits<double>::denorm_min());
  EXPECT_NE(search.result().value_or(Search::Result{{0}}).choice, Point{0});
}

TEST(Race, AHopelessStartThatIsRecalledTooLateToRunStillLoses) {
  tuning::Race race({0}, 3, 0);
  race.enter({1}, 1);
  for (int round = 0; round < 2; ++round) {
    for (race.begin_round(); !race.is_between_rounds();) race.record(race.next()[0] == 0 ? 3 : 1);
  }
  race.thin_out(1);
  ASSERT_FALSE(race.start_runs());
  race.recall_start();
  EXPECT_EQ(race.result().choice, Point{1});
}

TEST(Search, KeepsTheStartAgainstAGainBelowTheLeast) {
  for (const double gain : {0.9, 1.1}) {
    Search search({{{2}}, {0}}, 1);
    while (!search.result()) search.record(search.next()[0] == 0 ? 8 : 8 - gain);
    EXPECT_EQ(search.result().value_or(Search::Result{}).choice, Point{gain > 1 ? 1U : 0U});
  }
}

TEST(Search, ReportsTheRacesCostsAndNotTheWarmUps) {
  const auto result = noisy_search({{{8}}, {0}}, bowl({4}, 4), 0.01, 1).result();
  EXPECT_NEAR(result.value_or(Search::Result{}).start_cost, 2, 0.05);
  EXPECT_NEAR(result.value_or(Search::Result{}).cost, 1, 0.025);
}

TEST(Search, SettlesWithOneCandidateOrBillions) {
  EXPECT_EQ(misses({{{1}}, {0}}, bowl({0}, 1), 0.05, 1), 0U);
  const Landscape cost = bowl({99, 99, 99, 99}, 99);
  const auto result = noisy_search({{{256}, {256}, {256}, {256}}, Point(4)}, cost, 0, 1).result();
  EXPECT_LT(result ? cost(result->choice) : 9, 1.5);
}

using Tile = detail::TileRequest::Indices;

detail::TileRequest gpu_request(std::int64_t rank, std::int64_t side, const Tile& tile) {
  detail::TileRequest request{"k", "Cuda", "", 1000, rank, 1, UINT32_MAX, 512, 0, {}, {}, tile, {}};
  std::fill_n(request.upper.begin(), rank, side);
  return request;
}

/// The largest `measure(tile)` of all candidates.
template <class Measure>
std::int64_t most(const detail::TileRequest& request, Measure measure) {
  const std::optional<tuning::TileLimits> limits = tuning::TileLimits::of(request);
  if (!limits) return -1;
  std::int64_t largest = 0;
  for (const Point& point : all_points(limits->space())) {
    Tile tile{1, 1, 1, 1, 1, 1};
    for (std::size_t axis = 0; axis < point.size(); ++axis) {
      tile[axis] = limits->sizes(axis)[point[axis]];
    }
    largest = std::max(largest, measure(tile));
  }
  return largest;
}

std::int64_t volume(const Tile& tile) { return tile[0] * tile[1] * tile[2] * tile[3]; }

TEST(TileLimits, BlocksFitTheGpuTheLaunchBoundsAndTheReducedValue) {
  detail::TileRequest request = gpu_request(3, 384, {16, 2, 2});
  EXPECT_EQ(most(request, volume), 256);
  EXPECT_EQ(most(request, [](const Tile& tile) { return tile[2]; }), 64);
  request.largest_tile = 128;
  EXPECT_EQ(most(request, volume), 128);
  request.reduced_bytes = 400;
  EXPECT_EQ(most(request, volume), 64);
}

TEST(TileLimits, CountsOfTilesFitTheGridAndTheIndex) {
  const auto shared_side = [](const Tile& tile) { return 512 / tile[2] * (512 / tile[3]); };
  detail::TileRequest request = gpu_request(4, 512, {16, 2, 2, 4});
  EXPECT_EQ(most(request, shared_side), 32768);
  request = gpu_request(2, 1 << 19, {16, 16});
  EXPECT_EQ(most(request, [](const Tile& tile) { return (std::int64_t{1} << 38) / volume(tile); }),
            1 << 30);
}

TEST(TileLimits, AnUnknownBackEndIsLeftAlone) {
  detail::TileRequest request = gpu_request(2, 100, {16, 2});
  request.back_end = "OpenACC";
  EXPECT_FALSE(tuning::TileLimits::of(request));
}

}  // namespace
}  // namespace kp::test
