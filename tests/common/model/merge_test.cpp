#include <gmock/gmock.h>

#include <random>

#include "cli/analysis/summary_builder.hpp"
#include "formats/profile_json.hpp"
#include "space-time-stack/stack_report.hpp"
#include "space-time-stack/time_trees.hpp"
#include "support/reports.hpp"

namespace kp::test {
namespace {

/// Times are multiples of 1/64 s, so that sums are exact, and few, so that ranks tie.
Profile random_rank(int rank, std::mt19937& random) {
  const auto below = [&](std::size_t end) { return std::size_t{random()} % end; };
  const auto timing = [&] { return Timing::of_call(static_cast<double>(1 + below(4)) / 64); };
  const auto name = [&] { return std::array{"a", "b", "N2ns1KE", "ns::K", ""}.at(below(5)); };
  Profile profile;
  profile.run.rank = rank;
  profile.run.command = {name()};
  profile.run.finalized = below(8) > 0;
  profile.complete = below(8) > 0;
  profile.timing = static_cast<TimingMethod>(below(4));
  profile.seconds = static_cast<double>(1 + below(3));
  profile.process_peak_kb = below(100);
  for (std::size_t nodes = below(20); nodes > 0; --nodes) {
    const Kind kind = std::array{Kind::region, Kind::parallel_for, Kind::fence}.at(below(3));
    const Waste waste = kind == Kind::fence && below(2) > 0 ? Waste::idle_fence : Waste::none;
    profile.tree.push_back({below(profile.tree.size()), kind, name(), timing(), waste});
  }
  // The ranks' tables differ in their rows, in the order of those, and in their titles.
  for (std::size_t values = below(6); values > 0; --values) {
    const std::size_t row = below(3);
    const MetricKey key =
        profile.metrics.add({std::to_string(row), name(), "", row > 0 ? Merge::sum : Merge::max});
    profile.tree[below(profile.tree.size())].metrics.add(
        key, row == 1 ? Amount(timing().seconds) : Amount(std::uint64_t{below(9)}));
  }
  for (const char* space : {"Host", "Cuda"}) {
    if (below(3) == 0) continue;
    const std::uint64_t bytes = 1 + below(3);
    profile.memory.push_back({space, bytes, 0, {name()}, {}, {{name(), 1, bytes}}, {}});
    profile.memory_families.push_back({space, bytes, {{name(), bytes, 0, 0}}});
    profile.repairs.push_back({space, bytes, name()});
  }
  profile.sections[name()] = timing();
  profile.views[name()].allocations = below(5);
  profile.dual_views[name()].modifications = below(5);
  return profile;
}

JobProfile sum_in_order(const std::vector<Profile>& parts) {
  ProfileSum sum;
  for (const Profile& part : parts) sum.add(part, "node-1");
  return std::move(sum).finish();
}

/// Joins two of `parts` at random until one is left.
template <class Part, class Join>
Part join_at_random(std::vector<Part> parts, std::mt19937& random, Join join) {
  while (parts.size() > 1) {
    std::shuffle(parts.begin(), parts.end(), random);
    parts.front() = join(parts.front(), parts.back());
    parts.pop_back();
  }
  return parts.front();
}

TimeTrees stack_of(const std::vector<Profile>& ranks) {
  TimeTrees trees = TimeTrees::of_rank(ranks.front());
  for (std::size_t rank = 1; rank < ranks.size(); ++rank) trees += TimeTrees::of_rank(ranks[rank]);
  return trees;
}

TEST(Merging, RowsThatTieKeepOneOrder) {
  for (const auto& times : {std::array{0.1, 0.2, 0.3}, std::array{0.3, 0.2, 0.1}}) {
    SummaryBuilder builder;
    for (std::size_t rank = 0; rank < 3; ++rank) {
      builder.add(KernelTable{1,
                              {{Kind::parallel_for, "a", {1, times.at(rank)}},
                               {Kind::parallel_for, "b", {1, times.at(2 - rank)}}}},
                  "file");
    }
    const Summary summary = std::move(builder).finish();
    EXPECT_EQ(summary.kernels.at(0).label, "a");
    EXPECT_EQ(summary.tree.at(1).timing.seconds, summary.tree.at(2).timing.seconds);
  }
}

TEST(Merging, DependsOnNeitherOrderNorGrouping) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    std::vector<Profile> ranks;
    std::vector<JobProfile> jobs;
    std::vector<TimeTrees> stacks;
    std::uint64_t calls = 0;
    for (int rank = 0; rank < 2 + static_cast<int>(seed % 8); ++rank) {
      stacks.push_back(TimeTrees::of_rank(ranks.emplace_back(random_rank(rank, random))));
      jobs.push_back(sum_in_order({ranks.back()}));
      for (const CallNode& node : ranks.back().tree) calls += node.timing.calls;
    }

    const JobProfile merged = join_at_random(jobs, random, [](const auto& a, const auto& b) {
      ProfileSum sum;
      sum.add(a);
      sum.add(b);
      return from_profile_json<JobProfile>(to_profile_json(std::move(sum).finish())).value();
    });
    EXPECT_EQ(to_profile_json(merged), to_profile_json(sum_in_order(ranks))) << seed;
    for (const CallNode& node : merged.tree) calls -= node.timing.calls;
    EXPECT_EQ(calls, 0U) << seed;

    const TimeTrees stack = join_at_random(stacks, random, [](TimeTrees a, const TimeTrees& b) {
      return a += from_stack_message(to_stack_message(b));
    });
    EXPECT_EQ(to_stack_text(stack, 0.5), to_stack_text(stack_of(ranks), 0.5)) << seed;
  }
}

Profile rank_with(int rank, double seconds, CallTree tree) {
  Profile profile;
  profile.run.rank = rank;
  profile.seconds = seconds;
  profile.tree.insert(profile.tree.end(), tree.begin(), tree.end());
  return profile;
}

TEST(Merging, MetricsMeetByIdAndMergeAsTheirRowSays) {
  const Metric total{"total", "Total", "count"};
  const Metric peak{"peak", "Peak", "watts", Merge::max};
  std::vector<Profile> ranks;
  for (const int rank : {0, 1}) {
    Profile& profile = ranks.emplace_back(rank_with(rank, 1, {{0, Kind::region, "a", {1, 1}}}));
    if (rank == 1) profile.metrics.add(peak);
    profile.tree[1].metrics.add(profile.metrics.add(total), std::uint64_t{3});
    profile.tree[1].metrics.add(profile.metrics.add(peak), 5.5 - rank);
  }
  JobProfile job = sum_in_order(ranks);
  EXPECT_EQ(job.tree.at(1).metrics[job.metrics.add(total)], Amount(std::uint64_t{6}));
  EXPECT_EQ(job.tree.at(1).metrics[job.metrics.add(peak)], Amount(5.5));
  job.tree[1].metrics.add(job.metrics.add(total), std::uint64_t{UINT64_MAX});
  EXPECT_EQ(job.tree[1].metrics[job.metrics.add(total)], Amount(0x1p64));

  ranks.push_back(rank_with(2, 1, {}));
  ranks.back().metrics.add({"peak", "Peak", "kilowatts", Merge::max});
  EXPECT_THAT([&] { sum_in_order(ranks); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("\"peak\"")));
}

TEST(Merging, ALargeJobListsItsBusiestRanksAndCountsAll) {
  constexpr int ranks = 5000;
  ProfileSum sum;
  for (int rank = 0; rank < ranks; ++rank) {
    Profile profile = rank_with(rank, 6000, {{0, Kind::parallel_for, "work", {1, rank + 1.0}}});
    profile.run.job_ranks = ranks;
    sum.add(profile, "node-1");
  }
  JobProfile merged = std::move(sum).finish();
  merged.shorten_list();

  SummaryBuilder builder;
  builder.add(from_profile_json<JobProfile>(to_profile_json(merged)).value(), "file");
  const Summary summary = std::move(builder).finish();
  EXPECT_EQ(summary.rank_count(), 5000U);
  EXPECT_EQ(summary.ranks.size(), 4096U);
  EXPECT_EQ(summary.ranks.front().rank, 904);
  EXPECT_EQ(summary.kernel_seconds.min, 1);
  EXPECT_EQ(summary.kernels.at(0).rank_seconds.mean(), 2500.5);
  EXPECT_EQ(summary.seconds_outside_kernels.slowest, 0);
  EXPECT_THAT(summary.warnings, testing::ElementsAre(testing::HasSubstr("covers all 5000")));
}

TEST(Merging, ARankBesideItsMergedJobIsToldAsAMixOfRuns) {
  const std::vector<Profile> ranks{rank_with(0, 1, {}), rank_with(1, 1, {})};
  SummaryBuilder builder;
  builder.add(sum_in_order(ranks), "merged");
  builder.add(ranks[1], "own");
  const Summary summary = std::move(builder).finish();
  EXPECT_TRUE(summary.mixes_runs);
  EXPECT_EQ(summary.ranks.back().rank, 2);
}

TEST(MergedStack, OneAndThreeSecondsAreHalfImbalancedInBothTrees) {
  const auto rank = [](int number, std::uint64_t calls, double seconds) {
    return rank_with(
        number, 4,
        {{0, Kind::region, "solve", {1, 4}}, {1, Kind::parallel_for, "work", {calls, seconds}}});
  };
  const std::string text = to_stack_text(stack_of({rank(0, 2, 1), rank(1, 6, 3)}), 0.1);
  EXPECT_THAT(text, testing::HasSubstr(
                        "= \n"
                        "|-> 4.00e+00 sec 100.0% 50.0% 0.0% 50.0% 1.00e+00 1 solve [region]\n"
                        "    |-> 2.00e+00 sec 50.0% 100.0% 50.0% ------ 6 work [for]\n\n"));
  EXPECT_THAT(text,
              testing::HasSubstr(
                  "|-> 2.00e+00 sec 50.0% 100.0% 50.0% ------ 6 work [for]\n"
                  "|   |-> 2.00e+00 sec 50.0% 100.0% 50.0% 0.0% 0.00e+00 6 solve [region]\n"));
}

TEST(MergedStack, ShowsWhatIsHeavyOnOneRankOnly) {
  std::vector<Profile> ranks;
  ranks.reserve(100);
  for (int rank = 0; rank < 100; ++rank)
    ranks.push_back(rank_with(rank, 10, {{0, Kind::parallel_for, "light", {1, 0.5}}}));
  ranks[42].tree.push_back({0, Kind::parallel_for, "heavy", {7, 2}});
  const std::string text = to_stack_text(stack_of(ranks), 10);
  EXPECT_EQ(calls_of(top_down_rows(text)), (Calls{{"heavy [for]", 7}}));
  EXPECT_EQ(calls_of(bottom_up_rows(text)), (Calls{{"heavy [for]", 7}}));
}

TEST(MergedStack, ABottomUpRowHasItsSlowestRankOverAllCallers) {
  const auto rank = [](int number, const char* caller) {
    return rank_with(number, 1,
                     {{0, Kind::region, caller, {1, 1}}, {1, Kind::parallel_for, "work", {1, 1}}});
  };
  const auto rows = bottom_up_view(stack_of({rank(0, "left"), rank(1, "right")}), 1);
  ASSERT_EQ(rows.size(), 3U);
  EXPECT_EQ(rows[0].percent_imbalance, 0);
  EXPECT_EQ(rows[0].calls, 1U);
  EXPECT_EQ(rows[1].percent_imbalance, 100);
}

TEST(MergedStack, ADeepTreeIsCutAtALevelThatAllRanksHave) {
  Profile deep = rank_with(1, 1000, {});
  for (std::size_t depth = 0; depth < 1000; ++depth)
    deep.tree.push_back({depth, Kind::region, "step", {1, 1000 - static_cast<double>(depth)}});
  const TimeTrees trees = stack_of({rank_with(0, 1, {}), deep});
  const auto rows = bottom_up_view(trees, 0);
  ASSERT_EQ(rows.size(), trees.bottom_up_levels);
  EXPECT_LT(rows.size(), 1000U);
  EXPECT_EQ(rows.back().calls, 1000 - rows.back().depth);
}

}  // namespace
}  // namespace kp::test
