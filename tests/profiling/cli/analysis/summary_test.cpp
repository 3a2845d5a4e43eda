#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "cli/analysis/summary.hpp"
#include "cli/analysis/summary_builder.hpp"
#include "record/tick_histogram.hpp"

namespace kp {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Profile rank_profile(int rank, double kernel_seconds, std::uint64_t peak_bytes = 0) {
  Profile profile;
  profile.run.rank = rank;
  profile.timing = TimingMethod::host;
  profile.seconds = kernel_seconds + 1;
  profile.tree.push_back({0, Kind::parallel_for, "work", Timing::of_call(kernel_seconds)});
  profile.memory.emplace_back().peak_bytes = peak_bytes;
  return profile;
}

Summary summary_of(const std::vector<Profile>& profiles) {
  SummaryBuilder builder;
  for (const Profile& profile : profiles) builder.add(profile, "file");
  return std::move(builder).finish();
}

auto tied(const Spread& spread) {
  return std::tuple(spread.min, spread.mean(), spread.max, spread.slowest);
}

TEST(Summary, SumsRowsButNeverTheRunTime) {
  Profile with_extra = rank_profile(7, 1, 300);
  with_extra.tree.push_back({1, Kind::parallel_for, "N2ns5ExtraE", Timing::of_call(0.5)});
  const Summary summary = summary_of({with_extra, rank_profile(4, 3, 200)});
  EXPECT_EQ(summary.run_seconds.max, 4);
  EXPECT_EQ(summary.kernels.at(0).timing.seconds, 4);
  EXPECT_EQ(summary.kernels.at(0).timing.durations.longest(), 3);
  EXPECT_EQ(tied(summary.kernels.at(0).rank_seconds), std::tuple(1, 2, 3, 4));
  EXPECT_EQ(summary.kernels.at(1).label, "ns::Extra");
  EXPECT_TRUE(summary.kernels.at(1).is_type_name);
  EXPECT_EQ(tied(summary.kernels.at(1).rank_seconds), std::tuple(0, 0.25, 0.5, 7));
  EXPECT_EQ(summary.seconds_outside_kernels.mean(), 1);  // The nested kernel counts once.
  EXPECT_EQ(summary.memory.at(0).rank, 7);
  EXPECT_THAT(summary.warnings, ElementsAre("This covers 2 of the job's 8 or more ranks."));
}

TEST(Summary, SaysWhenFilesAreNotOneWholeRun) {
  const auto warnings_with = [](const auto& change) {
    Profile second = rank_profile(1, 1);
    change(second);
    return summary_of({rank_profile(0, 1), second}).warnings;
  };
  const auto mixed = ElementsAre(HasSubstr("mix different runs"));
  EXPECT_THAT(warnings_with([](Profile& p) { p.run.rank = 0; }), mixed);
  EXPECT_THAT(warnings_with([](Profile& p) { p.run.job_ranks = 8; }), mixed);
  EXPECT_THAT(warnings_with([](Profile& p) { p.run.started = 86400; }), mixed);
  EXPECT_THAT(warnings_with([](Profile& p) { p.complete = false; }),
              ElementsAre(HasSubstr("had not ended")));
  EXPECT_THAT(warnings_with([](Profile& p) { p.run.command = {"another program"}; }),
              ElementsAre());

  Profile alone = rank_profile(2, 1);
  alone.run.job_ranks = 4;
  EXPECT_THAT(summary_of({alone}).warnings, ElementsAre("This covers 1 of the job's 4 ranks."));

  alone.complete = false;
  alone.interruption.cause = "SIGTERM";
  alone.run.rank = 0;
  EXPECT_THAT(summary_of({alone}).warnings.at(1), HasSubstr("Rank 0 got SIGTERM"));
}

/// A rank that a launcher's SIGTERM found after 5 s, in the region `step` > `region`.
Profile stopped_in(int rank, const std::string& region) {
  Profile profile = rank_profile(rank, 4);
  profile.complete = profile.run.finalized = false;
  profile.interruption = {"SIGTERM", {{0, Kind::region, "step", 2}, {0, Kind::region, region, 1}}};
  return profile;
}

TEST(Summary, ARankThatLeftNoProfileIsNamedButNotBlamed) {
  Profile second = stopped_in(1, "wait");
  second.run.job_ranks = 2;
  EXPECT_THAT(summary_of({second}).warnings.at(1),
              testing::EndsWith(R"("step" > "wait". Rank 0 left no profile.)"));
  second.run.job_ranks = 4;
  EXPECT_THAT(summary_of({second}).warnings.at(1),
              testing::EndsWith("Rank 0 and 2 more left no profile."));
}

TEST(Summary, ARankThatExitedWithoutFinalizingIsNamed) {
  Profile exited = rank_profile(0, 1);
  exited.run.finalized = false;
  EXPECT_THAT(summary_of({exited}).warnings,
              ElementsAre(HasSubstr("The program exited without Kokkos::finalize")));
  exited.run.rank = 1;
  EXPECT_THAT(summary_of({stopped_in(0, "wait"), exited}).warnings,
              ElementsAre(HasSubstr("Rank 1 exited without Kokkos::finalize"),
                          HasSubstr("Rank 0 got SIGTERM")));
}

TEST(Summary, RanksOfAHungJobAreGroupedByWhereTheyStandAndTheFewestComeFirst) {
  std::vector<Profile> ranks;
  for (const int rank : {5, 4, 3, 2, 1, 0})
    ranks.push_back(stopped_in(rank, rank == 2 ? "rebalance" : "allreduce"));
  EXPECT_THAT(summary_of(ranks).warnings,
              ElementsAre("The run had not ended when this profile was taken. "
                          R"(Rank 2 got SIGTERM after 5.00 s, in the region "step" > "rebalance". )"
                          R"(5 other ranks got SIGTERM, in the region "step" > "allreduce" )"
                          "(ranks 0, 1, 3 and 2 more)."));

  ranks[0].interruption.cause = ranks[1].interruption.cause = "SIGSEGV";
  ranks[0].seconds = 7;
  EXPECT_THAT(summary_of(ranks).warnings.at(0),
              testing::ContainsRegex("taken. 2 ranks got SIGSEGV after up to 7.00 s.*Rank 2 got"));
}

TEST(Summary, OfManyPlacesOnlyTheRarestAndTheCommonestAreTold) {
  std::vector<Profile> ranks;
  ranks.reserve(100);
  for (int rank = 0; rank < 100; ++rank)
    ranks.push_back(stopped_in(rank, rank < 50 ? std::to_string(rank) : "barrier"));
  EXPECT_THAT(
      summary_of(ranks).warnings.at(0),
      testing::EndsWith(R"(> "2". 50 other ranks got SIGTERM, in the region "step" > "barrier" )"
                        "(ranks 50, 51, 52 and 47 more). 47 more ranks stood elsewhere."));
}

TEST(Summary, TimerFilesGiveRowsOfUnknownTiming) {
  SummaryBuilder builder;
  builder.add(KernelTable{2, {{Kind::parallel_for, "work", {4, 1}}, {Kind::region, "all", {1, 2}}}},
              "a");
  builder.add(KernelTable{5, {{Kind::parallel_for, "work", {4, 3}}}}, "b");
  const Summary summary = std::move(builder).finish();
  EXPECT_EQ(summary.timing, TimingMethod::unknown);
  EXPECT_EQ(tied(summary.kernels.at(0).rank_seconds), std::tuple(1, 2, 3, 1));
  EXPECT_EQ(summary.regions.size(), 1U);
  EXPECT_FALSE(summary.detailed || summary.mixes_runs);
}

TEST(Summary, ATimerFileBesideAProfileLeavesNoPercentilesOfSomeCalls) {
  SummaryBuilder builder;
  builder.add(rank_profile(0, 1), "a");
  builder.add(KernelTable{9, {{Kind::parallel_for, "work", {99, 8}}}}, "b");
  const Summary summary = std::move(builder).finish();
  EXPECT_EQ(summary.kernels.at(0).timing.calls, 100U);
  EXPECT_TRUE(summary.kernels.at(0).timing.durations.empty());
  EXPECT_THAT(summary.warnings, ElementsAre(HasSubstr("some are profiles and some timer files")));
}

TEST(Summary, SumsOfBytesStopAtTheTopAndSaySo) {
  constexpr std::uint64_t huge = 3ULL << 62U;
  const auto rank = [&](int number, const char* copy, const char* view) {
    Profile profile = rank_profile(number, 1);
    profile.tree.push_back({0, Kind::copy, copy, {1, 0.5}});
    profile.tree.back().metrics.add(metric::bytes, huge);
    profile.views[view].bytes = huge;
    return profile;
  };
  const auto stopped = ElementsAre(HasSubstr("stopped at 16,384 PiB"));
  EXPECT_THAT(summary_of({rank(0, "x", "a")}).warnings, ElementsAre());

  const Summary same_rows = summary_of({rank(0, "x", "a"), rank(1, "x", "a")});
  EXPECT_EQ(same_rows.copies.at(0).bytes, UINT64_MAX);
  EXPECT_EQ(same_rows.view_rows.at("a").use.bytes, UINT64_MAX);
  EXPECT_THAT(same_rows.warnings, stopped);

  const Summary other_rows = summary_of({rank(0, "x", "a"), rank(1, "y", "b")});
  EXPECT_EQ(other_rows.copies.at(0).bytes, huge);
  EXPECT_EQ(Totals(other_rows).copied_bytes, UINT64_MAX);
  EXPECT_THAT(other_rows.warnings, stopped);
}

TEST(Durations, PercentilesOfMergedHistogramsAreWithinFourPercent) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    Durations merged;
    std::vector<double> exact;
    for (const double seconds_per_tick : {1e-9, 0.41e-9, 0.3333e-9}) {
      TickHistogram histogram;
      for (int call = 0; call < 1000; ++call) {
        const auto ticks =
            static_cast<Ticks>(std::exp2(std::uniform_real_distribution(6.0, 40.0)(random)));
        histogram.add(ticks);
        exact.push_back(static_cast<double>(ticks) * seconds_per_tick);
      }
      merged += histogram.image().in_seconds(seconds_per_tick);
    }
    std::sort(exact.begin(), exact.end());
    EXPECT_EQ(merged.shortest(), exact.front());
    EXPECT_EQ(merged.longest(), exact.back());
    for (const double fraction : {0.125, 0.25, 0.5, 0.75, 0.9375}) {
      const double expected = exact.at(static_cast<std::size_t>(std::ceil(3000 * fraction)) - 1);
      EXPECT_NEAR(merged.percentile(fraction), expected, 0.04 * expected) << seed;
    }
  }
}

}  // namespace
}  // namespace kp
