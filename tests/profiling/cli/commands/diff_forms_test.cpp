// What kp diff says of ranks and settings, and its JSON and Markdown.
#include "profiling/cli/commands/runs.hpp"

namespace kp::test {
namespace {

/// The folders `old` and `new`, in which the kernel of that label takes 2 s and then 3 s.
void save_slower_kernel(const Sandbox& folder, const std::string& label) {
  for (const bool is_new : {false, true}) {
    MadeRun made(10);
    made.add(label, is_new ? 0.03 : 0.02, 100);
    if (is_new) made.add("fresh", 1);
    made.save(folder, is_new ? "new" : "old");
  }
}

TEST(DiffForms, JsonHasEveryRowAndTheSameStatus) {
  const Sandbox folder;
  save_slower_kernel(folder, "force");
  const Outcome run = run_kp(folder, words_of("diff --json --fail-above 10% old new"));
  EXPECT_EQ(run.status, 1);
  const json diff = json::parse(run.out);
  EXPECT_EQ(diff["passed"], false);
  EXPECT_EQ(diff["overall"][0],
            json::parse(R"({"id": "run_seconds", "name": "Run time", "topic": "run",
      "unit": "seconds", "old": 10, "new": 10, "verdict": "same", "fails": false, "undecided": false,
      "repeats": {"old": [10], "new": [10]}})"));
  std::map<std::string, json> spans;
  for (const json& span : diff["spans"]) spans[span["name"]] = span;
  EXPECT_NEAR(spans["force"]["new"].get<double>(), 3, 1e-9);
  EXPECT_EQ(spans["force"]["fails"], true);
  EXPECT_EQ(spans["fresh"]["verdict"], "added");
  EXPECT_EQ(spans["fresh"]["old"], nullptr);
  EXPECT_EQ(json::parse(run_kp(folder, words_of("diff --json old new")).out)["passed"], nullptr);
}

TEST(DiffForms, MarkdownLeadsWithTheVerdictAndKeepsLabelsAsText) {
  const Sandbox folder;
  save_slower_kernel(folder, "a|b `c` <img> @d\n");
  const Outcome run = run_kp(folder, words_of("diff --markdown --fail-above 10% old new"));
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.out,
              testing::StartsWith(
                  "| FAILED: over the gate | old | new | change | by |\n"
                  "| --- | --: | --: | --: | --: |\n"
                  "| `` a\\|b `c` <img> @d\\n `` | 2.00 s | 3.00 s | +1.00 s | +50.0% |\n\n"));
  EXPECT_THAT(run.out, HasSubstr("\n| Run time | 10.0 s | 10.0 s | same |\n"));
  EXPECT_THAT(run_kp(folder, words_of("diff --markdown --fail-above 60% old new")).out,
              testing::StartsWith("**Passed"));
}

TEST(DiffForms, ShowsAChangeInTheBalanceOfRanks) {
  const Sandbox folder;
  for (const int rank : {0, 1}) {
    for (const bool is_new : {false, true}) {
      const double work = is_new ? 2 + 4 * rank : 4;
      MadeRun made(10, rank, 2);
      made.add("force", work);
      made.add("steady", 4);
      made.add("MPI_Barrier", 6 - work, 1, 0, Kind::mpi);
      made.save(folder, is_new ? "new" : "old");
    }
  }
  EXPECT_THAT(
      replaced(run_kp(folder, {"diff", "old", "new"}).out, " +", " "),
      HasSubstr("Balance: slowest rank / mean old new change by\n Outside MPI 1 1.25 +0.25 +25.0%\n"
                " In kernels 1 1.25 +0.25 +25.0%\n force 1 1.5 +0.5 +50.0%\n\n"));
  EXPECT_THAT(run_kp(folder, {"diff", "new", "new"}).out, Not(HasSubstr("Balance")));
}

TEST(DiffForms, WarnsOfAnotherCommandThreadsOrHardware) {
  const Sandbox folder;
  MadeRun made(1);
  made.hardware = {2, 8, {}};
  made.save(folder, "old");
  made.run.command[0] = "/other/build/app";
  made.save(folder, "rebuilt");
  made.run.command[1] = "<big>";
  made.run.host = "other";
  made.run.metadata = {{"Default Device", "N6Kokkos4CudaE"}, {"tag:size", "2"}};
  made.hardware.threads = 4;
  made.save(folder, "new");
  const auto warnings = [&](const char* other) {
    return json::parse(run_kp(folder, {"diff", "--json", "old", other}).out)["warnings"]
        .get<Lines>();
  };
  EXPECT_THAT(warnings("rebuilt"), IsEmpty());
  EXPECT_THAT(warnings("new"),
              ElementsAre(HasSubstr("2 threads on 8 cores, and the new 4 threads"),
                          HasSubstr("app in in the old run, app '<big>' in the new"),
                          HasSubstr("none in the old run, size=2 in the new"),
                          HasSubstr("OpenMP in the old run, Cuda in the new"),
                          HasSubstr("node in the old run, other in the new")));
  EXPECT_THAT(run_kp(folder, {"diff", "--markdown", "old", "new"}).out,
              HasSubstr("**Warning:** `The commands differ"));
}

}  // namespace
}  // namespace kp::test
