// What every output must get with no code of its own: a cut to one region, and a custom metric.
#include "formats/dat.hpp"
#include "model/profile_sum.hpp"
#include "runs.hpp"

namespace kp::test {
namespace {

/// A rank of 20 s. It is in `solve` for 6 s, along two call paths, and runs `axpy` outside it too.
MadeRun rank_with_solves(int rank) {
  MadeRun made(20, rank, 2);
  made.add("axpy", 5);
  made.add_copy("outside", "y", 1, 64);
  const std::size_t solve = made.add("solve", 2, 2, 0, Kind::region);
  made.add("axpy", 1 + rank, 1, made.add("solve", 3, 1, solve, Kind::region));
  const std::size_t setup = made.add("setup", 3, 1, 0, Kind::region);
  made.add("wait", 0.5, 1, made.add("solve", 2, 1, setup, Kind::region), Kind::fence);
  made.add_peak("Cuda", "x", 1024);
  made.memory[0].leaked = {{"x", 1, 1024}};
  made.process_peak_kb = 9000;
  made.views["x"].allocations = 1;
  made.sections["output"] = Timing::of_call(1);
  return made;
}

void save_ranks_and_job(const Sandbox& folder, const std::vector<MadeRun>& ranks) {
  ProfileSum sum;
  for (const MadeRun& made : ranks) {
    made.save(folder, "ranks");
    sum.add(made, "node");
  }
  folder.write("job.kp.json", to_profile_json(std::move(sum).finish()));
}

json focused_json(const Sandbox& folder, const std::string& path, const char* region = "solve") {
  return json::parse(run_kp(folder, {"report", "--json", "--focus", region, path}).out);
}

TEST(Focus, KeepsWhatIsWithinTheRegionAsAShareOfIt) {
  const Sandbox folder;
  save_ranks_and_job(folder, {rank_with_solves(0), rank_with_solves(1)});
  const std::string text = run_kp(folder, {"report", "--all", "--focus", "solve", "ranks"}).out;
  EXPECT_EQ(row_with(text, "Whole region"), "Whole region 100.0% 6.00 s 6.00 s 6.00 s rank 0");
  EXPECT_THAT(row_with(text, "axpy"), HasSubstr("axpy 25.0% 1.00 s 1.50 s 2.00 s rank 1 2 "));
  EXPECT_THAT(row_with(text, "  solve"), HasSubstr("solve 100.0% 6.00 s 6.00 s 6.00 s rank 0 8 "));
  for (const char* left_out :
       {"of run", "setup", "outside (", "Cuda", "resident", "output", "leak"})
    EXPECT_THAT(text, Not(HasSubstr(left_out)));
  EXPECT_THAT(run_kp(folder, {"report", "--focus", "solve", "ranks"}).out,
              HasSubstr("Next: kp report ranks --focus solve --tree"));

  const json report = focused_json(folder, "ranks");
  EXPECT_EQ(report["focus"], "solve");
  EXPECT_EQ(report["outside_kernels"]["mean"], 4.5);
  EXPECT_EQ(report["totals"]["leaked_bytes"], nullptr);
  const Outcome folded = run_kp(folder, {"export", "-f", "folded", "--focus", "solve", "ranks"});
  EXPECT_THAT(lines_with(folded.out, " "),
              ElementsAre("solve;solve;axpy 1500000000", "solve;solve 1500000000",
                          "solve;wait 500000000", "solve 2500000000"));
  EXPECT_THAT(folded.err, HasSubstr("only the region \"solve\""));
}

TEST(Focus, AMergedProfileGivesTheSameMeansAndNoExtremes) {
  const Sandbox folder;
  save_ranks_and_job(folder, {rank_with_solves(0), MadeRun(20, 1, 2)});
  const json ranks = focused_json(folder, "ranks");
  const json job = focused_json(folder, "job.kp.json");
  EXPECT_EQ(job["rank_seconds"], json::parse(R"({"min":0,"mean":3,"max":6,"slowest":0})"));
  for (const char* key : {"ranks", "rank_seconds", "tree", "fences", "totals"})
    EXPECT_EQ(job[key], ranks[key]) << key;
  const json only_mean = json::parse(R"({"min":null,"mean":0.5,"max":null,"slowest":null})");
  EXPECT_EQ(job["kernels"][0]["rank_seconds"], only_mean);
  EXPECT_EQ(job["in_kernels"], only_mean);
  EXPECT_THAT(job["files"], IsEmpty());
  EXPECT_THAT(ranks["findings"], SizeIs(1));
  EXPECT_THAT(job["findings"], IsEmpty());  // No imbalance can be told.
  EXPECT_EQ(row_with(run_kp(folder, {"report", "--focus", "solve", "job.kp.json"}).out, "axpy"),
            "axpy 16.7% 500 ms 1");
  EXPECT_THAT(run_kp(folder, {"export", "-f", "csv", "--focus", "solve", "job.kp.json"}).out,
              HasSubstr(",,0.5,,\n"));
}

TEST(Focus, AGpusBusyTimeIsNotPassedOffAsTheRegions) {
  const Sandbox folder;
  MadeRun made(10);
  made.timing = TimingMethod::device;
  made.devices = {9, {{0, {1, 9, {{7, {2, 9}}}}}}};
  CallNode& kernel = made.tree[made.add("work", 0.5, 1, made.add("solve", 1, 1, 0, Kind::region))];
  kernel.metrics.add(metric::launch_seconds, 0.5);
  kernel.metrics.add(metric::gpu_seconds, 1.5);
  made.tree[made.add("gemm", 0, 1, 1, Kind::external)].metrics.add(metric::gpu_seconds, 0.5);
  made.save(folder, "run");
  const std::string text = run_kp(folder, {"report", "--all", "--focus", "solve", "run"}).out;
  EXPECT_EQ(row_with(text, "In kernels"), "In kernels 200.0% 2.00 s");
  EXPECT_EQ(row_with(text, "In launches"), "In launches 50.0% 500 ms");
  for (const char* left_out : {"GPU busy", "GPU idle", "Outside kernels", "stream 7"})
    EXPECT_THAT(text, Not(HasSubstr(left_out)));
  EXPECT_EQ(focused_json(folder, "run")["outside_kernels"], nullptr);
}

TEST(Focus, WarningsAboutTheRunKeepTheRunsTimes) {
  const Sandbox folder;
  MadeRun made = rank_with_solves(0);
  made.complete = false;
  made.interruption.cause = "SIGTERM";
  made.save(folder, "run");
  EXPECT_THAT(focused_json(folder, "run")["warnings"].dump(), HasSubstr("SIGTERM after 20.0 s"));
}

TEST(Focus, ADiffComparesOnlyTheRegion) {
  const Sandbox folder;
  for (const char* side : {"old", "new"}) {
    MadeRun made = rank_with_solves(side[0] == 'o' ? 0 : 1);
    made.run = MadeRun(0).run;
    made.save(folder, side);
  }
  const Outcome diff =
      run_kp(folder, {"diff", "--focus", "solve", "--fail-above", "50%", "old", "new"});
  EXPECT_EQ(diff.status, 1);  // In the whole run, `axpy` grew by only a sixth.
  EXPECT_EQ(row_with(diff.out, "Time in the region"), "Time in the region 6.00 s 6.00 s same");
  EXPECT_THAT(lines_with(diff.out, "only the region"), SizeIs(1));
  for (const char* left_out : {"Peak", "Never freed", "Allocations"})
    EXPECT_THAT(diff.out, Not(HasSubstr(left_out)));
  EXPECT_THAT(
      run_kp(folder, {"diff", "--focus", "solve", "--fail-memory-above", "1%", "old", "new"}).err,
      HasSubstr("cannot go with --focus"));
}

TEST(Focus, WhatHasNoSuchRegionIsAnError) {
  const Sandbox folder;
  rank_with_solves(0).save(folder, "run");
  const Outcome kernel = run_kp(folder, {"report", "--focus", "axpy", "run"});
  EXPECT_EQ(kernel.status, 2);
  EXPECT_THAT(kernel.err, HasSubstr("run: no region is named \"axpy\""));
  folder.write("timer.dat", to_dat(flatten(rank_with_solves(0))));
  EXPECT_THAT(run_kp(folder, {"report", "--focus", "solve", "timer.dat"}).err,
              HasSubstr("timer.dat: --focus needs profiles"));
}

/// Two ranks with the stored sample's metrics, of which `kp` has never heard.
void save_ranks_with_metrics(const Sandbox& folder, const std::string& name, const char* energy) {
  const std::string sample = replaced(
      read_file(source_path("tests/data/formats/version-1-metrics.kp.json")), "40.0", energy);
  folder.write(name + "/1.kp.json", sample);
  folder.write(name + "/0.kp.json", replaced(sample, R"("rank":1)", R"("rank":0)"));
}

TEST(CustomMetrics, AreInTheReportTheJsonTheCsvAndThePage) {
  const Sandbox folder;
  save_ranks_with_metrics(folder, "run", "40.0");
  EXPECT_EQ(row_with(run_kp(folder, {"report", "run"}).out, "Energy"), "Energy (joules) 88 sum");
  const std::string all = run_kp(folder, {"report", "--all", "run"}).out;
  EXPECT_EQ(row_with(all, "Scratch"), R"(Scratch <b>"use"\x1b 4.00 KiB max)");
  EXPECT_EQ(row_with(all, " 86.5 "), "solve 86.5 region");
  EXPECT_EQ(row_with(all, "Operations"), "Operations 18,014,398,509,481,986 sum");
  EXPECT_THAT(row_with(run_kp(folder, {"report", "--tree", "run"}).out, "axpy"),
              HasSubstr(" for 80"));

  const json report = json_report(folder, "run");
  EXPECT_EQ(report["metrics"][0],
            json::parse(R"({"id":"energy","title":"Energy","unit":"joules","merge":"sum"})"));
  const json in_solve = json::parse(R"({"energy":86.5,"flops":18014398509481986,"scratch":4096})");
  EXPECT_EQ(report["regions"][0]["metrics"], in_solve);
  EXPECT_EQ(report["totals"]["metrics"]["energy"], 88);
  EXPECT_EQ(report["tree"][0]["metrics"], report["totals"]["metrics"]);
  EXPECT_EQ(report["kernels"][0]["metrics"]["energy"], 80);
  EXPECT_EQ(report["fences"][0]["metrics"]["energy"], 4);
  EXPECT_EQ(report["copies"][0]["metrics"]["energy"], 0.5);
  EXPECT_EQ(focused_json(folder, "run")["totals"]["metrics"], in_solve);

  const std::string csv = run_kp(folder, {"export", "-f", "csv", "run"}).out;
  EXPECT_THAT(csv, HasSubstr(R"(slowest_rank,"metrics.energy","metrics.flops","metrics.scratch")"));
  EXPECT_THAT(row_with(csv, "axpy"), testing::EndsWith(",80,18014398509481986,4096"));
  run_kp(folder, {"report", "--html", "page.html", "run"});
  EXPECT_THAT(folder.read(".html"), HasSubstr(in_solve.dump()));
}

TEST(CustomMetrics, AreInTheDiff) {
  const Sandbox folder;
  save_ranks_with_metrics(folder, "old", "40.0");
  save_ranks_with_metrics(folder, "new", "51");
  const std::string diff = run_kp(folder, {"diff", "old", "new"}).out;
  EXPECT_THAT(replaced(diff, " +", " "), HasSubstr("Energy (joules) per rank old new change by\n"
                                                   " Whole run 44 55 +11 +25.0%\n"
                                                   " axpy 40 51 +11 +27.5%\n"));
  const std::string plain = source_path("tests/data/formats/version-1.kp.json");
  EXPECT_EQ(row_with(run_kp(folder, {"diff", plain, "new"}).out, "Whole run"), "Whole run - 55");
}

TEST(CustomMetrics, OneThatSomeRanksLackGetsAWarning) {
  const Sandbox folder;
  save_ranks_with_metrics(folder, "run", "40.0");
  const auto warnings = [&] { return json_report(folder, "run")["warnings"].dump(); };
  EXPECT_THAT(warnings(), Not(HasSubstr("The metric")));
  folder.write("run/1.kp.json", read_file(source_path("tests/data/formats/version-1.kp.json")));
  EXPECT_THAT(warnings(), HasSubstr(R"(\"energy\" is in only 1 of 2 files)"));
}

TEST(CustomMetrics, RanksThatDisagreeOnAUnitAreAnError) {
  const Sandbox folder;
  save_ranks_with_metrics(folder, "run", "40.0");
  folder.write("run/1.kp.json", replaced(read_file(folder.path("run/1.kp.json")), "joules", "kWh"));
  const Outcome report = run_kp(folder, {"report", "run"});
  EXPECT_EQ(report.status, 2);
  EXPECT_THAT(report.err, AllOf(HasSubstr("1.kp.json: "), HasSubstr("\"energy\"")));
}

}  // namespace
}  // namespace kp::test
