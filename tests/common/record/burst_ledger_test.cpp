// How right the estimates from bursts are, on made-up runs.
#include "record/burst_ledger.hpp"

#include <gtest/gtest.h>

#include <functional>
#include <random>

#include "core/burst_schedule.hpp"
#include "kokkos/copy_route.hpp"
#include "model/gpu_idle.hpp"

namespace kp::test {
namespace {

struct Estimate {
  double seconds = 0;
  double margin = 0;
  double truth = 0;
  std::uint64_t bursts = 0;
};

/// A run of steps of a millisecond, each with one call whose GPU time depends on when it runs.
Estimate estimate_of_run(unsigned seed, const std::function<double(double)>& seconds_at) {
  constexpr std::uint64_t steps = 60'000;
  Node node;
  node.key.traits.kind = Kind::parallel_for;
  BurstSchedule schedule(BurstSchedule::default_gap_seconds, seed);
  BurstLedger ledger;
  ledger.begin_burst(0, {});
  bool is_attached = true;
  double due = schedule.first_burst_seconds();
  Timing seen;
  double truth = 0;
  for (std::uint64_t step = 1; step <= steps; ++step) {
    const double now = static_cast<double>(step) * 1e-3;
    const double seconds = seconds_at(now);
    truth += seconds;
    if (is_attached) seen += {1, seconds};
    if (now < due && (step < steps || !is_attached)) continue;
    if (is_attached) {
      DeviceLedger::Image gpu;
      gpu.of_kokkos[&node].timing = std::exchange(seen, {});
      ledger.end_burst(now, {{&node, step}}, gpu);
    } else if (step < steps) {
      ledger.begin_burst(now, {{&node, step}});
    }
    due = now + (is_attached ? schedule.draw_gap_at(now) : schedule.burst_seconds_at(now));
    is_attached = !is_attached;
  }
  const DeviceLedger::Image image = std::move(ledger).estimate(60, {{&node, steps}});
  const DeviceLedger::NodeTime& time = image.of_kokkos.at(&node);
  return {time.timing.seconds, time.metrics.number(metric::gpu_margin_seconds), truth,
          image.bursts.count};
}

struct Trials {
  explicit Trials(const std::function<double(double)>& seconds_at) {
    for (unsigned seed = 1; seed <= count; ++seed) {
      const Estimate estimate = estimate_of_run(seed, seconds_at);
      covered += std::abs(estimate.seconds - estimate.truth) <= estimate.margin ? 1 : 0;
      mean_ratio += estimate.seconds / estimate.truth / count;
      mean_margin += estimate.margin / estimate.truth / count;
    }
  }

  static constexpr unsigned count = 100;
  int covered = 0;
  double mean_ratio = 0;
  double mean_margin = 0;
};

TEST(BurstEstimates, OfNoisyCallsAreCloseAndWithinTheirMargin) {
  std::mt19937 random(1);  // NOLINT(*-msc32-c, *-msc51-cpp, *-random-generator-seed): repeatable
  std::uniform_real_distribution<double> noise(0.5e-4, 1.5e-4);
  const Trials trials([&](double /*now*/) { return noise(random); });
  EXPECT_GE(trials.covered, 88);
  EXPECT_LT(trials.mean_margin, 0.08);
}

TEST(BurstEstimates, FollowAKernelThatGetsSlower) {
  const Trials trials([](double now) { return 1e-4 * (1 + now / 30); });
  EXPECT_NEAR(trials.mean_ratio, 1, 0.03);
  EXPECT_GE(trials.covered, 95);
}

TEST(BurstEstimates, DoNotLockOntoAPeriodAsLongAsTheirGap) {
  const Trials trials([](double now) {
    constexpr double gap = BurstSchedule::default_gap_seconds;
    return std::fmod(now, gap) < gap / 2 ? 1e-4 : 3e-4;
  });
  EXPECT_NEAR(trials.mean_ratio, 1, 0.05);
  EXPECT_GE(trials.covered, 88);
}

TEST(BurstEstimates, OutsideWorkOfTheFirstBurstMayHaveLastedUntilTheSecond) {
  const Label name{"cusolver"};
  BurstLedger ledger;
  for (const double begin : {0.0, 3.2, 6.0, 9.0}) {
    DeviceLedger::Image gpu;
    if (begin == 0) gpu.external[{nullptr, &name}].timing = {100, 0.2};
    ledger.begin_burst(begin, {});
    ledger.end_burst(begin + 0.2, {}, gpu);
  }
  const DeviceLedger::Image image = std::move(ledger).estimate(10, {});
  const DeviceLedger::NodeTime& time = image.external.at({nullptr, &name});
  EXPECT_DOUBLE_EQ(time.timing.seconds, 0.2);
  EXPECT_NEAR(time.metrics.number(metric::gpu_margin_seconds), 3, 0.1);
}

TEST(BurstEstimates, ACopyThatNoBurstSawIsUntimedUnlessItStaysOnTheHost) {
  for (const char* space : {"Cuda", "Host"}) {
    Label route;
    CopyRoute{space, "Host", "to", "from"}.encode(route.text);
    Node copy;
    copy.key = {&route, {Kind::copy}};
    BurstLedger ledger;
    ledger.begin_burst(0, {});
    ledger.end_burst(0.2, {}, {});
    DeviceLedger::Image image = std::move(ledger).estimate(10, {{&copy, 2}});
    EXPECT_EQ(image.of_kokkos[&copy].metrics.number(metric::untimed_calls),
              std::string_view(space) == "Cuda" ? 2 : 0);
  }
}

TEST(BurstEstimates, TimeThatMayBeUnseenWorkIsNoFencesIdleTime) {
  const auto idle_in_fence = [](double busy_margin, std::uint64_t untimed_calls) {
    Profile profile;
    profile.seconds = 10;
    profile.devices.busy_seconds = 6;
    profile.devices.busy_margin_seconds = busy_margin;
    profile.tree.push_back({0, Kind::fence, "wait", {100, 9}});
    profile.tree[0].metrics.add(metric::untimed_calls, untimed_calls);
    share_out_gpu_idle_time({0, 1}, profile);
    return profile.tree[1].gpu_idle_seconds();
  };
  EXPECT_EQ(idle_in_fence(0, 0), 4);
  EXPECT_EQ(idle_in_fence(2, 0), 2);
  EXPECT_EQ(idle_in_fence(0, 1), 1);
}

TEST(BurstEstimates, TwentySecondsNearlyAlwaysHaveEnoughBurstsForAnError) {
  int with_too_few = 0;
  for (unsigned seed = 1; seed <= 100; ++seed) {
    BurstSchedule schedule(BurstSchedule::default_gap_seconds, seed);
    double now = schedule.first_burst_seconds();
    for (int burst = 0; burst < 3; ++burst) now += schedule.draw_gap_at(now);
    with_too_few += now > 20 ? 1 : 0;
  }
  EXPECT_LE(with_too_few, 8);
}

TEST(BurstEstimates, ComeLessOftenOnceThereAreEnoughForAnError) {
  BurstSchedule schedule;
  for (int burst = 0; burst < 3; ++burst) EXPECT_LE(schedule.draw_gap_at(0), 7.5);
  for (int burst = 0; burst < 20; ++burst) EXPECT_GE(schedule.draw_gap_at(20), 7.5);
}

TEST(BurstEstimates, LongerGapsDoNotMakeThemLonger) {
  EXPECT_EQ(BurstSchedule(60).first_burst_seconds(), BurstSchedule().first_burst_seconds());
}

TEST(BurstEstimates, AWeekHasFewBursts) {
  BurstSchedule schedule;
  int bursts = 0;
  for (double now = 0; now < 7 * 86'400; ++bursts) now += schedule.draw_gap_at(now);
  EXPECT_LT(bursts, 60);
}

}  // namespace
}  // namespace kp::test
