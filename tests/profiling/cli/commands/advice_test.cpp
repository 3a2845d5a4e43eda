// Which findings are raised, and how the report shows them.
#include <set>

#include "benchmarks/advice/cases.hpp"
#include "cli/analysis/findings/findings.hpp"
#include "profiling/cli/commands/runs.hpp"

namespace kp::test {
namespace {

std::set<std::string> ids_in(const json& report) {
  std::set<std::string> ids;
  for (const json& finding : report.at("findings")) ids.insert(finding.at("id").get<std::string>());
  return ids;
}

TEST(Advice, RecordedMistakesRaiseTheirFindingAndNothingElseRaisesAny) {
  std::set<std::string> raised;
  for (const std::string back_end : {"serial", "openmp", "cuda"}) {
    const std::string recordings = source_path("tests/data/advice/" + back_end + ".jsonl.gz");
    for (const std::string& line : lines_of(Sandbox().run({"gzip", "-dc", recordings}).out)) {
      const json recording = json::parse(line);
      const Sandbox folder;
      for (const json& profile : recording.at("profiles"))
        folder.write(profile.at("run").at("pid").dump() + ".kp.json", profile.dump());
      const std::string name = recording.at("case");
      std::set<std::string> expected;
      if (recording.at("variant") == "mistake")
        expected.emplace(AdviceCase{name, Where::anywhere}.id());
      EXPECT_EQ(ids_in(json_report(folder, ".")), expected)
          << back_end << ' ' << name << ' ' << recording.at("variant");
      raised.merge(expected);
    }
  }
  EXPECT_THAT(raised, testing::ElementsAreArray(finding_ids));
}

/// Ten seconds with findings of five sorts, and 21 leaks.
MadeRun wasteful_run() {
  MadeRun made(10);
  made.hardware = {8, 2, {}};
  for (int kernel = 0; kernel < 30; ++kernel) made.add("kernel " + std::to_string(kernel), 0.1);
  made.tree[made.add("Kokkos::fence: Unnamed Global Fence", 1e-5, 50'000, 0, Kind::fence)].waste =
      Waste::idle_fence;
  made.add_copy("a", "b", 8, 0);
  made.tree.back().waste = Waste::empty_copy;
  made.views["scratch"] = {20, 19, 1000, 20, 0.4};
  made.views["halo"] = {20, 19, 1000, 20, 0.2};
  made.add_peak("Host", "x", 1000);
  for (std::uint64_t view = 1; view <= 21; ++view)
    made.memory[0].leaked.push_back({"view " + std::to_string(view), 1, view * 1024});
  return made;
}

TEST(Advice, FirstScreenNamesTheCostliestOfEachSortAndLeaksOnce) {
  const Sandbox folder;
  wasteful_run().save(folder, "run");
  const std::string text = run_kp(folder, {"report", "run"}).out;
  EXPECT_LE(std::count(text.begin(), text.end(), '\n'), 40);
  EXPECT_THAT(
      lines_of(replaced(text.substr(text.find("\n  useless") + 1), "\n(    .*|\n.*\n)", "")),
      ElementsAre("  useless-copy: a (1.00 s)", HasSubstr("idle-fence: "),
                  "  repeated-allocation: scratch (at most 380 ms) and 1 more",
                  "  leak: view 21 and 20 more", "  oversubscribed: (the whole job)"));
  EXPECT_THAT(text, HasSubstr("Findings (top 5 of 6)"));
  const std::string leaks = run_kp(folder, {"report", "run", "--ignore", "useless-copy", "--ignore",
                                            "idle-fence", "--ignore", "repeated-allocation"})
                                .out;
  EXPECT_THAT(leaks, HasSubstr("21 Views with 231 KiB in all were never freed"));
  EXPECT_THAT(leaks, HasSubstr("and 4 ignored"));
}

TEST(Advice, IgnoreTakesAnIdOrOneOfItsSubjects) {
  const Sandbox folder;
  wasteful_run().save(folder, "run");
  const json report = json::parse(
      run_kp(folder, {"report", "--ignore", "leak", "--ignore", "repeated-allocation:scratch",
                      "--ignore", "idle-fence:Kokkos::fence: Unnamed Global Fence",
                      "--ignore=useless-copy:other", "run", "--json"})
          .out);
  Lines subjects;
  for (const json& finding : report.at("findings")) subjects.push_back(finding.at("subject"));
  EXPECT_THAT(subjects, ElementsAre("a", "halo", "(the whole job)"));
  for (const char* command : {"report", "run"}) {
    const Outcome typo = run_kp(folder, {command, "--ignore", "leaks", "run"});
    EXPECT_EQ(typo.status, 2);
    EXPECT_THAT(typo.err, AllOf(HasSubstr("no finding is called \"leaks\""),
                                HasSubstr("leak, low-parallelism")));
  }
}

TEST(Advice, ReportOnAHangNamesTheRankThatHadFinished) {
  const Sandbox folder;
  MadeRun(1, 0, 2).save(folder, "run");
  MadeRun stalled(9, 1, 2);
  stalled.complete = false;
  stalled.interruption = {"stall", {{0, Kind::mpi, "MPI_Recv", 8}}};
  stalled.save(folder, "run");
  EXPECT_THAT(json_report(folder, "run").at("warnings").dump(),
              AllOf(HasSubstr("Rank 1 had stalled after 9.00 s"),
                    HasSubstr("Rank 0 had finalized Kokkos")));
}

TEST(Advice, KpsOwnTimeIsNoSavingAndIsWarnedOf) {
  MadeRun made(1);
  made.hardware = {1, 2, {}};
  made.accounting.with_mpi = 1;
  made.accounting.callback_cost = {2'000'000, 4'000'000, 0.4};
  made.add_copy("a", "b", 1, 8'000'000);
  made.tree[1].timing = {1'000'000, 0.7};
  made.tree[made.add("Kokkos::deep_copy: pre copy fence", 1, 1, 1, Kind::fence)].timing = {
      2'000'000, 0.1};
  const Sandbox folder;
  made.save(folder, "run");
  const json report = json_report(folder, "run");
  // Less the fences' callbacks and half of one of its own, and plus Kokkos's label.
  EXPECT_NEAR(report.at("findings").at(0).at("seconds").get<double>(), 0.7 - 0.4 - 0.05 + 0.025,
              1e-6);
  EXPECT_NEAR(report.at("own_seconds").get<double>(), 0.4 + 2.2 * 0.1, 1e-6);
  EXPECT_THAT(report.at("warnings").dump(), HasSubstr("About 62% of this run is kp's own work"));
}

}  // namespace
}  // namespace kp::test
