// kp run --repeat and --tag.
#include <csignal>
#include <filesystem>

#include "profiling/cli/commands/run_script.hpp"

namespace kp::test {
namespace {

/// Finding source lines would take most of each test.
Outcome run_briefly(const Sandbox& folder, const std::string& script) {
  return run_script(folder, script,
                    {{"KOKKOS_TOOLS_SOURCE_LINES", "off"}, {"KOKKOS_TOOLS_HOST_SAMPLES", "off"}});
}

TEST(RunRepeats, EachHasItsOwnFolderAndOneIsReported) {
  const Sandbox folder;
  const Outcome run = run_briefly(folder, "$KP run --repeat 3 -o out -- $APP 4");
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(lines_with(run.out, "Whole run"), SizeIs(1));
  for (const char* repeat : {"out/repeat-1", "out/repeat-2", "out/repeat-3"})
    expect_run(folder, repeat, 1, 4);
  EXPECT_EQ(json::parse(run_kp(folder, {"diff", "--json", "out", "out"}).out)["repeats"]["new"], 3);
  EXPECT_THAT(run_kp(folder, {"report", "out"}).err, HasSubstr("such as out/repeat-1"));

  EXPECT_EQ(run_briefly(folder, "$KP run --repeat 1 -o out -- $APP 5").status, 0);
  expect_run(folder, "out/kp-run-1/repeat-1", 1, 5);
}

TEST(RunRepeats, AllStartAlike) {
  const Sandbox folder;
  folder.write("input", "deck\n");
  // kp ignores SIGPIPE once it has started a child, and handles SIGUSR1.
  const Outcome run = run_briefly(
      folder,
      R"(trap '' USR1; $KP run --repeat 2 -- sh -c 'cat; kill -USR1 $$; sh -c "kill -PIPE \$\$"; echo $?; $APP' <input)");
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(lines_with(run.out, "deck"), testing::Contains("deck").Times(2));
  EXPECT_THAT(lines_of(run.out), testing::Contains(std::to_string(128 + SIGPIPE)).Times(2));
}

TEST(RunRepeats, StopAtAFailureWhichNoGatePasses) {
  const Sandbox folder;
  const Outcome run =
      run_briefly(folder, "$KP run --repeat 4 -o out -- sh -c '$APP; mkdir once || exit 7'");
  EXPECT_EQ(run.status, 7);
  EXPECT_THAT(run.err, HasSubstr("repeat 2 of 4 failed"));
  EXPECT_THAT(folder.files(".kp.json"), SizeIs(2));
  const Outcome gated = run_kp(folder, {"diff", "--fail-above", "10%", "out/repeat-1", "out"});
  EXPECT_EQ(gated.status, 2);
  EXPECT_THAT(gated.err, HasSubstr("the new one's repeat-2 failed"));
}

TEST(RunRepeats, StopAtAnInterruptThatTheProgramSurvives) {
  const Sandbox folder;
  const Outcome run =
      run_briefly(folder, R"($KP run --repeat 3 -o out -- sh -c 'trap "exit 0" TERM; $APP; )"
                          R"((kill -TERM $PPID); while :; do sleep 0.05; done')");
  EXPECT_EQ(run.status, 128 + SIGTERM);
  EXPECT_THAT(run.err, HasSubstr("repeat 1 of 3 was interrupted"));
  EXPECT_THAT(folder.files("failed"), ElementsAre("out/repeat-1/failed"));
}

TEST(RunRepeats, LeaveNothingIfNothingWasRecorded) {
  const Sandbox folder;
  EXPECT_EQ(run_briefly(folder, "$KP run --repeat 3 -- ./missing").status, 127);
  EXPECT_THAT(run_briefly(folder, "$KP run --repeat 3 -- true").err,
              HasSubstr("repeat 1 of 3 left no profile"));
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST(RunRepeats, GoAroundALauncherButNotInsideOne) {
  const Sandbox folder;
  const Outcome inside = run_briefly(
      folder, "OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_SIZE=2 $KP run --repeat 2 -- $APP");
  EXPECT_EQ(inside.status, 2);
  EXPECT_THAT(inside.err, HasSubstr("kp run --repeat 5 -- mpirun"));
  if (*KP_MPIRUN == '\0') GTEST_SKIP() << "needs Open MPI";
  EXPECT_EQ(run_briefly(folder, "$KP run --repeat 2 -- $MPIRUN -np 2 $APP 3").status, 0);
  for (const char* repeat : {"kp-run-1/repeat-1", "kp-run-1/repeat-2"})
    expect_run(folder, repeat, 2, 6);
}

TEST(RunTags, ReachTheProfile) {
  const Sandbox folder;
  const Outcome run = run_briefly(folder,
                                  "KOKKOS_TOOLS_TAGS='size=1; mesh = fine;oops' $KP run -o out "
                                  "--tag size=256 --tag 'flags=-O3 -DN=2' -- $APP");
  EXPECT_THAT(run.out + run.err, HasSubstr("\"oops\" is left out"));
  const json metadata = json_report(folder, "out")["metadata"];
  EXPECT_EQ(metadata["tag:size"], "256");
  EXPECT_EQ(metadata["tag:mesh"], "fine");
  EXPECT_EQ(metadata["tag:flags"], "-O3 -DN=2");
}

TEST(RunTags, BadOnesAndBadRepeatsAreRefused) {
  const Sandbox folder;
  for (const std::string options :
       {"--tag size", "--tag =1", "--tag a=", "--tag a=1;b=2", "--tag a=1 --tag a=2",
        "--tag a=1 -t hwm", "--repeat 0", "--repeat 2.5"}) {
    const Outcome run = run_kp(folder, words_of("run " + options + " -- true"));
    EXPECT_EQ(run.status, 2) << options;
    EXPECT_THAT(run.err, HasSubstr(words_of(options).front()));
  }
}

}  // namespace
}  // namespace kp::test
