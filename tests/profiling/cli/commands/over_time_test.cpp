// Windows, slowdowns and a whole job's imbalance, on runs with exact times.
#include "formats/series_text.hpp"
#include "model/profile_sum.hpp"
#include "profiling/cli/commands/runs.hpp"

namespace kp::test {
namespace {

using testing::Pair;

/// One rank, whose calls follow each other.
class Steps : public MadeRun {
 public:
  explicit Steps(int rank = 0, int ranks = 1) : MadeRun(0, rank, ranks) {}

  void call(const std::string& label, double duration, Kind kind = Kind::parallel_for) {
    region(
        label, [&] { seconds += duration; }, kind);
  }
  void region(const std::string& label, const std::function<void()>& body,
              Kind kind = Kind::region) {
    const double begin = seconds;
    const std::size_t node = paths_.child(open_, kind, label);
    const std::size_t outer = std::exchange(open_, node);
    body();
    open_ = outer;
    paths_[node].timing.add_call(seconds - begin);
    paths_[node].slices.add(Sliced::seconds, seconds - begin, {begin, seconds});
    paths_[node].slices.add(Sliced::calls, 1, {seconds - 1e-7, seconds - 1e-7});
  }

  Steps& finish(std::uint64_t values_per_allreduce = 1) {
    tree = paths_.take();
    tree[0].slices.add(Sliced::seconds, seconds, {0, seconds});
    level_slices(tree);
    for (CallNode& node : tree) {
      if (node.label == "MPI_Allreduce")
        node.metrics.add(metric::reduced_values, values_per_allreduce * node.timing.calls);
    }
    accounting.with_mpi = accounting.with_blocked = accounting.with_slices = 1;
    return *this;
  }

 private:
  CallTreeBuilder paths_;
  std::size_t open_ = 0;
};

using Subjects = std::vector<std::pair<std::string, std::string>>;

Subjects subjects_of(const json& report) {
  Subjects subjects;
  for (const json& finding : report["findings"])
    subjects.emplace_back(finding["id"], finding["subject"]);
  return subjects;
}

/// 200 steps of a kernel that takes `ms(step)`.
json report_on_steps(const std::function<double(int)>& ms) {
  Steps run;
  for (int step = 0; step < 200; ++step)
    run.region("step", [&] { run.call("push", ms(step) * 1e-3); });
  const Sandbox folder;
  run.finish().save(folder, "run");
  return json_report(folder, "run");
}

TEST(Slowdown, NamesTheKernelThatGrowsAndWhatTheGrowthCosts) {
  const json report = report_on_steps([](int step) { return 1 + step * 0.02; });
  ASSERT_THAT(subjects_of(report), ElementsAre(Pair("slowdown", "push")));
  // Against the first third's 1.67 ms, the other 133 calls take 2 ms more on average.
  EXPECT_NEAR(report["findings"][0]["seconds"], 0.266, 0.04);
  EXPECT_THAT(subjects_of(report_on_steps([](int step) { return step < 100 ? 2 : 3; })), SizeIs(1));
}

TEST(Slowdown, IsNotASpeedUpNoiseAStallAWarmUpOrASmallDrift) {
  const std::vector<std::function<double(int)>> shapes{
      [](int step) { return 5 - step * 0.02; },
      [](int step) { return 1 + step * 37 % 200 * 0.02; },
      [](int step) { return step == 198 ? 300 : 2; },
      [](int step) { return step < 3 ? 100 : 2; },
      [](int step) { return step / 50 % 3 == 0 ? 2 : 5; },
      [](int step) { return 2 + step * 0.002; }};
  for (const auto& shape : shapes)
    EXPECT_THAT(subjects_of(report_on_steps(shape)), IsEmpty()) << &shape - shapes.data();
}

TEST(Slowdown, NamesARegionThatLaunchesMoreAndMore) {
  Steps run;
  for (int step = 0; step < 100; ++step) {
    run.region("solve", [&] {
      for (int iteration = 0; iteration < 10 + step; ++iteration) run.call("axpy", 1e-3);
    });
  }
  const Sandbox folder;
  run.finish().save(folder, "run");
  EXPECT_THAT(subjects_of(json_report(folder, "run")), ElementsAre(Pair("slowdown", "solve")));
}

/// Two ranks take 100 steps. Each ends in `collective`, which takes `own_seconds(step)` once both
/// are there.
json report_on_job(
    const std::function<void(Steps&, int rank, int step)>& work,
    const char* collective = "MPI_Barrier",
    const std::function<double(int)>& own_seconds = [](int) { return 1e-5; },
    std::uint64_t values = 1) {
  const Sandbox folder;
  for (const int rank : {0, 1}) {
    Steps run(rank, 2);
    for (int step = 0; step < 100; ++step) {
      Steps other;
      work(other, 1 - rank, step);
      run.region("step", [&] {
        const double begin = run.seconds;
        work(run, rank, step);
        run.call(collective, std::max(0.0, begin + other.seconds - run.seconds) + own_seconds(step),
                 Kind::mpi);
      });
    }
    run.finish(values).save(folder, "run");
  }
  return json_report(folder, "run");
}

TEST(JobImbalance, IsFoundWhenSpreadOverManyKernels) {
  const json report = report_on_job([](Steps& run, int rank, int) {
    for (int kernel = 0; kernel < 20; ++kernel)
      run.call("k" + std::to_string(kernel), rank == 1 ? 2e-3 : 0.7e-3);
  });
  ASSERT_THAT(subjects_of(report), ElementsAre(Pair("rank-imbalance", "step")));
  EXPECT_NEAR(report["findings"][0]["seconds"], 1.3, 1e-6);
  EXPECT_THAT(report["findings"][0]["evidence"],
              AllOf(HasSubstr("Rank 1"), HasSubstr("kernel \"k0\"")));
  EXPECT_NEAR(report["budget"]["mpi"], 1.301, 1e-6);
}

TEST(JobImbalance, IsFoundInHostCode) {
  const json report = report_on_job([](Steps& run, int rank, int) {
    run.call("work", 2e-3);
    if (rank == 1) run.call("chemistry", 6e-3, Kind::region);
  });
  ASSERT_THAT(subjects_of(report), ElementsAre(Pair("rank-imbalance", "chemistry")));
  EXPECT_NEAR(report["findings"][0]["seconds"], 0.3, 1e-6);
}

TEST(JobImbalance, IsFoundWhenTheRanksTakeTurns) {
  const json report = report_on_job(
      [](Steps& run, int rank, int step) { run.call("work", step % 2 == rank ? 8e-3 : 1e-3); },
      "MPI_Allreduce");
  ASSERT_THAT(subjects_of(report), ElementsAre(Pair("rank-imbalance", "work")));
  EXPECT_NEAR(report["findings"][0]["seconds"], 0.35, 0.015);
}

TEST(JobImbalance, IsNotToldTwiceNorMistakenForTheCostOfCommunication) {
  const auto one_kernel = [](Steps& run, int rank, int) {
    run.call("work", rank == 1 ? 8e-3 : 1e-3);
  };
  EXPECT_THAT(subjects_of(report_on_job(one_kernel)), ElementsAre(Pair("rank-imbalance", "work")));
  const auto even = [](Steps& run, int, int) { run.call("work", 2e-3); };
  EXPECT_THAT(subjects_of(report_on_job(even, "MPI_Allreduce", [](int) { return 5e-3; })),
              IsEmpty());
  EXPECT_THAT(subjects_of(report_on_job(even, "MPI_Alltoallv",
                                        [](int step) { return 1e-3 * (1 + step % 7); })),
              IsEmpty());
}

TEST(JobImbalance, IsNotWorkAndMessagesThatVaryAlikeOnAllRanks) {
  const auto levels = [](Steps& run, int, int step) {
    run.call("smooth", step % 2 == 0 ? 6e-3 : 1e-3);
  };
  const auto transfer = [](int step) { return step % 2 == 0 ? 5e-3 : 1e-5; };
  EXPECT_THAT(subjects_of(report_on_job(levels, "MPI_Allreduce", transfer, 500'000)), IsEmpty());
}

TEST(Slowdown, IsNotARegionThatOnlyWaitsForASlowerRank) {
  const Sandbox folder;
  Steps run;
  for (int step = 0; step < 100; ++step)
    run.region("exchange",
               [&] { run.call("MPI_Wait", 1e-3 * step, Kind::mpi), run.call("pack", 1e-3); });
  run.finish().save(folder, "run");
  EXPECT_THAT(subjects_of(json_report(folder, "run")), IsEmpty());
}

/// 4 s of set-up, and then 24 steps of 0.5 s. The folder `merged` has the same two ranks in one
/// file.
void save_set_up_and_steps(const Sandbox& folder) {
  ProfileSum sum;
  for (const int rank : {0, 1}) {
    Steps run(rank, 2);
    run.region("set-up", [&] { run.call("halo", 4); });
    for (int step = 0; step < 24; ++step) {
      run.region("step", [&] {
        run.call("halo", 0.125);
        run.call("MPI_Wait", 0.25, Kind::mpi);
      });
      run.seconds += 0.125;
    }
    run.finish().save(folder, "run");
    sum.add(run, "node-" + std::to_string(rank));
  }
  folder.write("merged/job.kp.json", to_profile_json(std::move(sum).finish()));
}

TEST(Window, CutsRanksAndAMergedJobAlike) {
  const Sandbox folder;
  save_set_up_and_steps(folder);
  for (const char* path : {"run", "merged"}) {
    const json report =
        json::parse(run_kp(folder, {"report", "--json", "--from", "25%", "--to", "10s", path}).out);
    EXPECT_EQ(report["window"], (json{{"from", 4}, {"to", 10}}));
    EXPECT_NEAR(report["seconds"], 6, 1e-9);
    EXPECT_EQ(report["kernels"][0]["calls"], 24);
    EXPECT_EQ(report["mpi_calls"][0]["calls"], 24);
    EXPECT_THAT(report["regions"], SizeIs(1));
    for (const auto& [row, seconds] : {std::pair{"kernels", 1.5}, {"mpi", 3}, {"host", 1.5}})
      EXPECT_NEAR(report["budget"][row], seconds, 1e-3) << path << ' ' << row;

    const json focused = json::parse(
        run_kp(folder, {"report", "--json", "--from", "10", "--focus", "step", path}).out);
    EXPECT_NEAR(focused["seconds"], 4.5, 1e-3);
    EXPECT_NEAR(focused["budget"]["mpi"], 3, 1e-3);
  }
  EXPECT_THAT(run_kp(folder, {"report", "--from", "4.1", "run"}).out,
              AllOf(HasSubstr("from 4.00 s to 16.0 s"), HasSubstr("Whole window"),
                    HasSubstr("run --from 4.1 --tree")));
  EXPECT_EQ(run_kp(folder, {"export", "-f", "folded", "--to", "2", "run"}).out,
            "set-up;halo 2000000000\n");
  const Outcome diff =
      run_kp(folder, {"diff", "--from", "50%", "--fail-above", "1%", "run", "merged"});
  EXPECT_EQ(diff.status, 0);
  EXPECT_THAT(diff.out, HasSubstr("Time in the window"));
}

TEST(Window, CannotGoWithAGateThatItWouldFool) {
  const Sandbox folder;
  save_set_up_and_steps(folder);
  for (const auto& [options, cause] :
       {std::pair{"--to 8 --fail-above 10%", "--to in seconds"},
        {"--from 10% --fail-count-above 0%", "a gate on counts cannot go with --from"}}) {
    const Outcome diff = run_kp(folder, words_of(std::string("diff run run ") + options));
    EXPECT_EQ(diff.status, 2);
    EXPECT_THAT(diff.err, HasSubstr(cause));
  }
}

TEST(Window, ABadOneGetsAMessageThatNamesTheCause) {
  const Sandbox folder;
  save_set_up_and_steps(folder);
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"--from", "20"}, "past the end of the run, at 16.0 s"},
      {{"--from", "8", "--to", "25%"}, "must be after --from"},
      {{"--to", "120%"}, "neither seconds"},
      {{"--to", "5ms"}, "neither seconds"},
      {{"--from", "5", "--focus", "set-up"}, "no region in this window"}};
  for (auto [words, message] : cases) {
    words.insert(words.begin(), {"report", "run"});
    const Outcome outcome = run_kp(folder, words);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

TEST(Slices, AreJoinedInPairsAsTheRunGrows) {
  Slices slices;
  slices.add(Sliced::seconds, 1, {0.05, 0.05});
  slices.add(Sliced::seconds, 6, {99.5, 102.5});
  EXPECT_EQ(Slices::seconds_at_level(slices.level()), 1);
  const std::vector<double> amounts = slices.amounts(Sliced::seconds, 104);
  EXPECT_EQ(amounts[0], 1);
  EXPECT_THAT(std::vector(amounts.begin() + 98, amounts.end()), ElementsAre(0, 1, 2, 2, 1, 0));
}

TEST(Slices, KeepTheirSumAndExactCallsAsText) {
  const Slices::Series calls{Sliced::calls, 2, {123456789, 0, 0, 1, 0}};
  EXPECT_EQ(to_series_text(calls, SeriesDigits::four), "0 -2 123456789 -2 1");
  EXPECT_THAT(from_series_text(Sliced::calls, "0 -2 123456789 -2 1").amounts,
              ElementsAre(123456789, 0, 0, 1));
  const Slices::Series seconds{Sliced::seconds, 0, {1, 0.0004, 0.0004, 0.0004, 0.0004, 0.0004}};
  EXPECT_EQ(to_series_text(seconds, SeriesDigits::four), "-3 1000 -1 1 -1 1");
  for (const char* damaged : {"", "0 1.5", "0 -128 1", "0 -129", "99 1", "0  1"})
    EXPECT_THROW(from_series_text(Sliced::seconds, damaged), std::runtime_error) << damaged;
}

}  // namespace
}  // namespace kp::test
