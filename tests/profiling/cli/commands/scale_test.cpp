#include "profiling/cli/commands/runs.hpp"

namespace kp::test {
namespace {

using Tags = std::map<std::string, std::string>;

/// `force` scales perfectly, and the other kernel not at all.
MadeRun threaded_run(unsigned threads, const Tags& tags = {}, double size = 1,
                     const std::string& serial = "sort") {
  MadeRun made(16 * size / threads + 2 + 0.5);
  made.hardware = {threads, 64, {}};
  for (const auto& [key, value] : tags) made.run.metadata["tag:" + key] = value;
  made.add("force", 16 * size / threads);
  made.add(serial, 2);
  return made;
}

void save_strong_study(const Sandbox& folder, const std::string& serial = "sort") {
  for (const unsigned threads : {1U, 2U, 4U})
    threaded_run(threads, {}, 1, serial).save(folder, 't' + std::to_string(threads));
}

json study_of(const Sandbox& folder, const std::string& arguments) {
  const Outcome run = run_kp(folder, words_of("scale --json " + arguments));
  EXPECT_EQ(run.status, 0) << run.err;
  return json::parse(run.out);
}

/// With single blanks, also in place of the ends of lines.
std::string flowing_text(const Outcome& run) { return replaced(run.out, R"(\s+)", " "); }

TEST(Scale, StrongScalingNamesWhatStopsFirst) {
  const Sandbox folder;
  save_strong_study(folder);
  EXPECT_THAT(
      flowing_text(run_kp(folder, words_of("scale t4 t1 t2"))),
      AllOf(
          testing::StartsWith(
              "Strong scaling by threads Runs time speed-up efficiency threads=1 18.5 s 1.00x 100% "
              "threads=2 10.5 s 1.76x 88% threads=4 6.50 s 2.85x 71% "),
          HasSubstr("Time per rank 1 2 4 In kernels 18.0 s 10.0 s 6.00 s In host code 500 ms 500 "
                    "ms 500 ms"),
          HasSubstr("kernel force 1.00x 100% 2.00x 100% 4.00x 100% kernel sort 1.00x 100% 1.00x "
                    "50% 1.00x 25%"),
          HasSubstr("first falls below 80% at threads=4, to 71%: that run takes 1.88 s longer"),
          HasSubstr("Of the kernels, \"sort\" loses the most: 1.50 s, at 25% efficiency.")));
  EXPECT_THAT(run_kp(folder, words_of("scale t1 t2")).out, HasSubstr("stays at 80% or more"));
}

TEST(Scale, WeakScalingKeepsTheSizesInOneSeries) {
  const Sandbox folder;
  threaded_run(1, {{"size", "1"}}).save(folder, "small");
  threaded_run(4, {{"size", "5"}}, 5).save(folder, "large");
  const json study = study_of(folder, "--weak small large");
  EXPECT_THAT(study["warnings"], IsEmpty());
  const json& force = study["series"].at(0)["rows"].at(3);
  EXPECT_EQ(force,
            json::parse(R"({"type": "kernel", "name": "force", "kind": "for", "seconds": [16, 20],
      "speedup": [1, 3.2], "efficiency": [1, 0.8], "lost_seconds": [0, 4],
      "margin_seconds": [null, null]})"));
  EXPECT_THAT(study_of(folder, "small large")["warnings"].get<Lines>(),
              ElementsAre(HasSubstr("add --weak")));
}

TEST(Scale, BlamesMpiAndTheBalanceOfRanks) {
  const Sandbox folder;
  MadeRun alone(8);
  alone.add("force", 8);
  alone.save(folder, "one");
  for (const int rank : {0, 1}) {
    MadeRun made(6, rank, 2);
    made.add("force", 2 + 4 * rank);
    made.add("MPI_Barrier", 4 - 4 * rank, 1, 0, Kind::mpi);
    made.save(folder, "two");
    MadeRun apart(2 + 4 * rank, rank, 2);
    apart.add("force", apart.seconds);
    apart.save(folder, "apart");
  }
  EXPECT_THAT(flowing_text(run_kp(folder, {"scale", "one", "apart"})),
              HasSubstr("the longest runs 2.00 s longer than the mean"));
  const json series = study_of(folder, "one two")["series"].at(0);
  const json& limit = series["rows"].at(series["limit"]["row"].get<std::size_t>());
  EXPECT_EQ(limit["name"], "mpi");
  EXPECT_EQ(limit["efficiency"], json::parse("[null, null]"));
  EXPECT_THAT(series["verdict"].get<std::string>(),
              HasSubstr("the slowest takes 2.00 s longer than the mean"));
}

TEST(Scale, DoesNotBlameAnImbalanceThatTheFirstRunHad) {
  const Sandbox folder;
  for (const int ranks : {2, 4}) {
    for (int rank = 0; rank < ranks; ++rank) {
      const double work = rank % 2 == 0 ? 4 : 1;
      MadeRun made(work + (ranks == 4 ? 1.5 : 0), rank, ranks);
      made.add("force", work);
      made.save(folder, std::to_string(ranks));
    }
  }
  EXPECT_THAT(
      flowing_text(run_kp(folder, words_of("scale --weak 2 4"))),
      AllOf(HasSubstr(R"("In host code" loses the most: 1.50 s.)"), Not(HasSubstr("balance"))));
}

TEST(Scale, GivesNoEfficiencyAgainstNextToNothing) {
  const Sandbox folder;
  for (const unsigned threads : {1U, 4U}) {
    MadeRun made = threaded_run(threads);
    made.add("MPI_Barrier", threads == 1 ? 1e-3 : 0.25, 1, 0, Kind::mpi);
    made.save(folder, std::to_string(threads));
  }
  const json mpi = study_of(folder, "1 4")["series"].at(0)["rows"].at(2);
  EXPECT_EQ(mpi["name"], "mpi");
  EXPECT_EQ(mpi["efficiency"][1], nullptr);
  EXPECT_DOUBLE_EQ(mpi["lost_seconds"][1].get<double>(), 0.25 - 1e-3 / 4);
}

/// Returns the kernel's metrics.
MetricValues& add_gpu_kernel(MadeRun& made, const std::string& label, double gpu_seconds) {
  made.timing = TimingMethod::device;
  MetricValues& metrics = made.tree[made.add(label, 0.125)].metrics;
  metrics.add(metric::launch_seconds, 0.125);
  metrics.add(metric::gpu_seconds, gpu_seconds);
  return metrics;
}

TEST(Scale, FollowsAnIdleGpuToTheRankThatItWaitsFor) {
  const Sandbox folder;
  for (const auto& [ranks, rank, work] : {std::tuple{1, 0, 8.0}, {2, 0, 7.0}, {2, 1, 1.0}}) {
    MadeRun made(ranks == 1 ? 8.25 : 7.25, rank, ranks);
    add_gpu_kernel(made, "force", work);
    made.add("wait", work, 1, 0, Kind::fence);
    made.add("MPI_Barrier", made.seconds - 0.25 - work, 1, 0, Kind::mpi);
    made.devices = {work, {{0, {1, work, {}}}}, work};
    made.save(folder, std::to_string(ranks));
  }
  EXPECT_THAT(
      flowing_text(run_kp(folder, words_of("scale 1 2"))),
      AllOf(HasSubstr(R"("GPU idle" loses the most)"),
            HasSubstr(R"(On the host, "In MPI" loses 3.00 s. The ranks are out of balance)")));
}

TEST(Scale, TakesAKernelsTimeOnTheAverageGpuWithItsMargin) {
  const Sandbox folder;
  for (const unsigned gpus : {1U, 4U}) {
    MadeRun made(8.0 / gpus + 0.5);
    made.run.metadata["tag:gpus"] = std::to_string(gpus);
    add_gpu_kernel(made, "force", 8).add(metric::gpu_margin_seconds, 0.25);
    made.gpu_bursts = {5, 0.125, made.seconds};
    made.devices = {8.0 / gpus, {}, 8.0 / gpus};
    for (unsigned gpu = 0; gpu < gpus; ++gpu) made.devices.gpus[gpu] = {1, 8.0 / gpus, {}};
    made.save(folder, std::to_string(gpus));
  }
  EXPECT_THAT(flowing_text(run_kp(folder, words_of("scale --by gpus 1 4"))),
              AllOf(HasSubstr("kernel force 8.00 s +/-4% 2.00 s +/-4%"),
                    HasSubstr("kernel force 1.00x 100% 4.00x 100%"), HasSubstr("average GPU's")));
}

TEST(Scale, WarnsOfRunsThatMayNotBeComparable) {
  const Sandbox folder;
  threaded_run(1).save(folder, "first");
  const auto warnings_with = [&](const std::vector<std::string>& command, const char* back_end) {
    MadeRun made = threaded_run(2);
    made.run.command = command;
    if (back_end != nullptr) made.run.metadata["Default Device"] = back_end;
    made.save(folder, "second");
    return study_of(folder, "first second")["warnings"].get<Lines>();
  };
  EXPECT_THAT(warnings_with({"./app", "in", "--kokkos-num-threads=2"}, nullptr), IsEmpty());
  EXPECT_THAT(warnings_with({"app", "larger"}, nullptr), ElementsAre(HasSubstr("add --weak")));
  EXPECT_THAT(warnings_with({"other", "in"}, nullptr),
              ElementsAre(HasSubstr("different programs")));
  EXPECT_THAT(warnings_with({"app", "in"}, "Threads"), ElementsAre(HasSubstr("back end")));

  threaded_run(1, {{"size", "64"}}).save(folder, "a1");
  threaded_run(2, {{"size", "128"}}).save(folder, "a2");
  threaded_run(1, {{"size", "128"}}).save(folder, "b1");
  EXPECT_THAT(study_of(folder, "--weak a1 a2 b1")["warnings"].get<Lines>(),
              testing::Contains(HasSubstr("with size=128 have no tag that grows")));
}

TEST(Scale, RunsWithEqualResourcesGiveOneVerdictInAnyOrder) {
  const Sandbox folder;
  for (const auto& [name, ranks, gpus, seconds] :
       {std::tuple{"a", 1, "1", 4.0}, {"b", 2, "1", 8.0}, {"c", 2, "2", 2.0}}) {
    for (int rank = 0; rank < ranks; ++rank) {
      MadeRun made(seconds, rank, ranks);
      made.run.metadata["tag:gpus"] = gpus;
      made.save(folder, name);
    }
  }
  const Outcome run = run_kp(folder, words_of("scale --by gpus b c a"));
  EXPECT_EQ(run.out, run_kp(folder, words_of("scale --by gpus a b c")).out);
  EXPECT_THAT(flowing_text(run), AllOf(HasSubstr("stays at 80% or more"),
                                       HasSubstr("per rank ranks=1 gpus=1 ranks=2 gpus=1")));
}

TEST(Scale, OnAGpuTheFencesAreNotToBlameForAKernel) {
  const Sandbox folder;
  for (const int gpus : {1, 2}) {
    MadeRun made(10);
    made.run.metadata["tag:gpus"] = std::to_string(gpus);
    add_gpu_kernel(made, "force", 9);
    made.add("wait", 9, 1, 0, Kind::fence);
    made.devices = {9, {{0, {1, 9, {}}}}, 9};
    made.save(folder, std::to_string(gpus));
  }
  EXPECT_THAT(flowing_text(run_kp(folder, words_of("scale --by gpus 1 2"))),
              AllOf(HasSubstr(R"("GPU in kernels" loses the most: 4.50 s)"),
                    HasSubstr(R"("force" loses the most: 4.50 s)")));
}

TEST(Scale, TagsMakeSeriesResourcesOrPlainSpeedUps) {
  const Sandbox folder;
  threaded_run(1, {{"solver", "cg"}, {"gpus", "1"}}).save(folder, "cg1");
  threaded_run(2, {{"solver", "cg"}, {"gpus", "8"}}).save(folder, "cg2");
  threaded_run(1, {{"solver", "mg"}, {"gpus", "1"}}, 0.5).save(folder, "mg1");
  threaded_run(2, {{"solver", "mg"}, {"gpus", "8"}}, 0.5).save(folder, "mg2");
  const json series = study_of(folder, "--by gpus cg1 mg2 cg2 mg1")["series"];
  ASSERT_THAT(series, SizeIs(2));
  EXPECT_EQ(series[1]["name"], "solver=mg");
  EXPECT_DOUBLE_EQ(series[1]["rows"][0]["efficiency"][1].get<double>(), 10.5 / 6.5 / 8);
  const json variants = study_of(folder, "cg1 mg1")["series"].at(0)["rows"][0];
  EXPECT_DOUBLE_EQ(variants["speedup"][1].get<double>(), 18.5 / 10.5);
  EXPECT_EQ(variants["efficiency"][1], nullptr);
}

TEST(Scale, CsvIsTidyAndTakesTheFastestRepeat) {
  const Sandbox folder;
  threaded_run(1, {{"note", "=1,2"}}).save(folder, "t1");
  threaded_run(2, {{"note", "=1,2"}}, 3).save(folder, "t2/repeat-1");
  threaded_run(2, {{"note", "=1,2"}}).save(folder, "t2/repeat-2");
  const Lines lines = lines_of(run_kp(folder, words_of("scale --csv t1 t2")).out);
  ASSERT_THAT(lines, SizeIs(11));
  EXPECT_EQ(
      lines[0],
      R"(series,path,ranks,threads,"tags.note",resources,repeats,type,name,kind,seconds,speedup,efficiency,lost_seconds,margin_seconds)");
  EXPECT_EQ(lines[10], R"("","t2",1,2,"'=1,2",2,2,kernel,"sort",for,2,1,0.5,1,)");
}

TEST(Scale, ThePageHasPlotsAndKeepsLabelsAsText) {
  const Sandbox folder;
  save_strong_study(folder, "<script>\"x\"");
  EXPECT_EQ(run_kp(folder, words_of("scale --html page.html t1 t2 t4")).status, 0);
  const std::string page = folder.read("page.html");
  EXPECT_THAT(lines_with(page, "<svg"), SizeIs(4));
  EXPECT_THAT(page, AllOf(HasSubstr("<title>&#60;script&#62;&#34;x&#34; at 4: 25%</title>"),
                          HasSubstr("<td>6.50 s<td>2.85x<td>71%"), Not(HasSubstr("<script")),
                          Not(HasSubstr("http:"))));
}

TEST(Scale, ManyRunsGoOnBelowOnANarrowTerminal) {
  const Sandbox folder;
  Lines words{"scale"};
  for (unsigned threads = 1; threads <= 64; threads *= 2)
    threaded_run(threads).save(folder, words.emplace_back(std::to_string(threads)));
  EXPECT_THAT(flowing_text(run_kp(folder, words, {{"COLUMNS", "60"}})),
              HasSubstr("kernel force 64.00x 100%"));
}

TEST(Scale, RefusesWhatMakesNoStudy) {
  const Sandbox folder;
  save_strong_study(folder);
  threaded_run(1).save(folder, "twin");
  threaded_run(1, {{"solver", "cg"}}).save(folder, "cg");
  MadeRun(1, 0, 2).save(folder, "half");
  folder.write("timer.dat", upstream_sample("timer/node0-1001.dat"));
  for (const auto& [arguments, cause] : {std::pair{"t1", "two runs or more"},
                                         {"t1 t2 twin", "t1 and twin have the same ranks"},
                                         {"t1 half", "lacks some of its ranks"},
                                         {"t1 timer.dat", "needs profiles"},
                                         {"t1 t2 --by nodes", "does not say its \"nodes\""},
                                         {"cg t2 --by solver", "solver=cg is no amount"},
                                         {"t1 t2 --to 5", "cannot go with --to in seconds"},
                                         {"t1 cg --weak", "--weak needs runs"}}) {
    const Outcome run = run_kp(folder, words_of(std::string("scale ") + arguments));
    EXPECT_EQ(run.status, 2) << arguments;
    EXPECT_THAT(run.err, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace kp::test
