// What the commands may conclude from a light run's estimates.
#include "profiling/cli/commands/runs.hpp"

namespace kp::test {
namespace {

/// Of 10 s. `force` has 1,000 calls that took `gpu_seconds`, if that is not 0, and some that no
/// burst timed.
MadeRun light_run(double gpu_seconds, std::uint64_t untimed_calls = 0, int rank = 0,
                  int ranks = 1) {
  MadeRun made(10, rank, ranks);
  made.timing = TimingMethod::device;
  made.gpu_bursts = {5, 0.1, 10};
  CallNode& force = made.tree[made.add("force", 0)];
  force.timing = {(gpu_seconds > 0 ? 1000 : 0) + untimed_calls, 0.01};
  force.metrics.add(metric::launch_seconds, 0.01);
  force.metrics.add(metric::gpu_seconds, gpu_seconds);
  force.metrics.add(metric::gpu_margin_seconds, gpu_seconds / 100);
  force.metrics.add(metric::untimed_calls, untimed_calls);
  return made;
}

Outcome gate_on_light_runs(const std::vector<MadeRun>& before, const std::vector<MadeRun>& after) {
  const Sandbox folder;
  for (const auto& [side, runs] : {std::pair{"old", &before}, {"new", &after}}) {
    for (std::size_t index = 0; index < runs->size(); ++index)
      (*runs)[index].save(folder, side + ("/repeat-" + std::to_string(index + 1)));
  }
  return run_kp(folder, words_of("diff --all --fail-above 10% old new"));
}

TEST(Estimates, AnEstimateChangesOnlyBeyondItsMargin) {
  const Sandbox folder;
  for (const double factor : {1.0, 1.5}) {
    MadeRun made(10);
    made.timing = TimingMethod::device;
    made.gpu_bursts = {5, 0.1, 10};
    for (const auto& [label, margin] : {std::pair{"sure", 0.02}, {"unsure", 0.5}}) {
      MetricValues& metrics = made.tree[made.add(label, 0)].metrics;
      made.tree.back().timing = {100, 0};
      metrics.add(metric::gpu_seconds, factor);
      metrics.add(metric::gpu_margin_seconds, margin);
    }
    made.save(folder, factor == 1 ? "old" : "new");
  }
  const Outcome diff = run_kp(folder, {"diff", "--fail-above", "10%", "old", "new"});
  EXPECT_EQ(diff.status, 1);
  const std::string failed = diff.out.substr(diff.out.find("FAILED"));
  EXPECT_EQ(row_with(failed, "sure"), "sure 1.00 s +/-2% 1.50 s +/-2% +500 ms +50.0%");
  EXPECT_THAT(failed, Not(HasSubstr("  unsure")));
  const std::string csv = run_kp(folder, {"export", "-f", "csv", "old"}).out;
  EXPECT_THAT(lines_of(csv).at(0), testing::EndsWith(R"(,"gpu_margin_seconds","untimed_calls")"));
  EXPECT_THAT(row_with(csv, "unsure"), testing::EndsWith(",0.5,"));
  EXPECT_THAT(folder.run({program("kp_reader"), "old"}).err, HasSubstr("estimates"));
}

TEST(Estimates, UntimedCallsDoNotHideASlowdown) {
  EXPECT_EQ(gate_on_light_runs({light_run(4)}, {light_run(8, 1)}).status, 1);
  EXPECT_EQ(gate_on_light_runs({light_run(4), light_run(4), light_run(4)},
                               {light_run(8), light_run(0, 1000), light_run(8)})
                .status,
            1);
}

TEST(Estimates, AKernelThatOneSideDidNotTimeIsUndecided) {
  for (const Outcome& diff : {gate_on_light_runs({light_run(4)}, {light_run(0, 1000)}),
                              gate_on_light_runs({light_run(0, 1000)}, {light_run(4)})}) {
    EXPECT_EQ(diff.status, 0);
    EXPECT_THAT(diff.out, AllOf(HasSubstr("not timed"), HasSubstr("bursts tell too little")));
  }
}

TEST(Estimates, ARankThatDidNotTimeAKernelIsNoImbalance) {
  for (const bool is_timed : {true, false}) {
    const Sandbox folder;
    light_run(8, 0, 0, 2).save(folder, "run");
    (is_timed ? light_run(1, 0, 1, 2) : light_run(0, 1000, 1, 2)).save(folder, "run");
    EXPECT_THAT(lines_with(run_kp(folder, words_of("report --all run")).out, "rank-imbalance"),
                SizeIs(is_timed ? 1 : 0));
    EXPECT_THAT(lines_with(run_kp(folder, words_of("diff --all run run")).out, "Balance"),
                SizeIs(is_timed ? 1 : 0));
  }
}

TEST(Estimates, AnUntimedKernelHasNoPlaceInAScalingStudy) {
  const Sandbox folder;
  light_run(0, 1000).save(folder, "one");
  for (const int rank : {0, 1}) light_run(4, 0, rank, 2).save(folder, "two");
  EXPECT_THAT(run_kp(folder, words_of("scale one two")).out,
              AllOf(HasSubstr("not timed"), Not(HasSubstr("\"force\" loses"))));
}

TEST(Estimates, RanksThatStayedAttachedPayForAllTheirRecords) {
  const auto own_seconds = [](int exact_ranks) {
    const Sandbox folder;
    for (const int rank : {0, 1}) {
      MadeRun made = light_run(4, 0, rank, 2);
      if (rank < exact_ranks) made.gpu_bursts = {};
      made.save(folder, "run");
    }
    return json_report(folder, "run").at("own_seconds").get<double>();
  };
  EXPECT_NEAR(own_seconds(1), (own_seconds(0) + own_seconds(2)) / 2, 1e-8);
}

TEST(Estimates, InAWindowTheGpuIsIdleInHostCodeForNoLongerThanThatRuns) {
  MadeRun made = light_run(5);
  made.accounting.with_slices = 1;
  made.devices = {5, {{0, {1, 5, {}}}}, 5};
  CallNode& fence = made.tree[made.add("wait", 7.99, 1, 0, Kind::fence)];
  fence.metrics.add(metric::gpu_idle_seconds, 3.0);
  fence.slices.add(Sliced::seconds, 7.99, {0, 10});
  fence.slices.add(Sliced::gpu_idle_seconds, 3, {5, 10});
  for (const Sliced quantity : {Sliced::calls, Sliced::seconds, Sliced::gpu_seconds})
    made.tree[1].slices.add(quantity, 1, {0, 10});
  made.tree[0].metrics.add(metric::gpu_idle_seconds, 2.0);
  made.tree[0].slices.add(Sliced::gpu_idle_seconds, 2, {0, 5});  // By the bursts' chance.
  for (const Sliced quantity :
       {Sliced::seconds, Sliced::gpu_busy_seconds, Sliced::gpu_kernel_seconds})
    made.tree[0].slices.add(quantity, quantity == Sliced::seconds ? 10 : 5, {0, 10});
  level_slices(made.tree);
  const Sandbox folder;
  made.save(folder, "run");
  const std::string text = run_kp(folder, words_of("report --all --to 5 run")).out;
  EXPECT_EQ(row_with(text, "In host code"), "In host code 20.0% 1.00 s");
  EXPECT_EQ(row_with(text, "    Host code"), "Host code 20.0% 1.00 s");
}

}  // namespace
}  // namespace kp::test
