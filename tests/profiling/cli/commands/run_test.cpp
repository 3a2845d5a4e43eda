#include <filesystem>

#include "profiling/cli/commands/run_script.hpp"

namespace kp::test {
namespace {

TEST(Run, ReportsAndSaysWhatToTypeNext) {
  const Sandbox folder;
  const Outcome run = run_script(folder, "$KP run -- sh -c 'cd / && $APP 7'");
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.err, "");
  EXPECT_EQ(words_of(row_with(run.out, "axpy")).at(4), "7");
  EXPECT_THAT(lines_of(run.out).back(), HasSubstr("Next: kp report kp-run-1 "));
  expect_run(folder, "kp-run-1", 1, 7);
}

TEST(Run, SaysThatAFlagForGpusDidNothingOnTheHost) {
  const Sandbox folder;
  for (const std::string flag : {"--light", "--counters"}) {
    EXPECT_THAT(run_script(folder, "$KP run " + flag + " -- $APP 2").err,
                HasSubstr(flag + " had no effect"));
  }
  EXPECT_EQ(run_kp(folder, {"run", "--light", "--counters", "--", "true"}).status, 2);
}

TEST(Run, SplitsRunsThatLeaveOnlyTimerFiles) {
  const Sandbox folder;
  folder.write("out/input.json", "{}");
  run_script(folder, "$KP run --tool kernel-timer -o out -- sh -c '$APP 2; $APP 3'");
  EXPECT_EQ(json_report(folder, "out/part-1")["kernels"][0]["calls"].get<int>(), 2);
  EXPECT_EQ(json_report(folder, "out/part-2")["kernels"][0]["calls"].get<int>(), 3);
  EXPECT_THAT(run_kp(folder, {"report", "out"}).err, HasSubstr("such as out/part-1"));
}

TEST(Run, LeavesArgumentsStdinAndStatusAlone) {
  const Sandbox folder;
  const Outcome run = run_script(
      folder,
      R"(echo in | $KP run -- sh -c 'cat; printf "<%s>" "$@"; exit 9' 0 -o '' [a,b] -- -h)");
  EXPECT_EQ(run.out, "in\n<-o><><[a,b]><--><-h>");
  EXPECT_EQ(run.status, 9);
  EXPECT_EQ(run_script(folder, "$KP run echo -o report -h").out, "-o report -h\n");
  EXPECT_EQ(run_script(folder, "$KP run -- sh -c '$APP; exit 5' >/dev/full").status, 5);
  const Outcome missing = run_kp(folder, {"run", "--", "./missing"});
  EXPECT_EQ(missing.status, 127);
  EXPECT_EQ(missing.err, "kp: cannot run ./missing: No such file or directory\n");
}

TEST(Run, SaysWhetherKokkosLoadedUs) {
  const Sandbox folder;
  for (const std::string tool : {"profile", "hwm"}) {
    const Outcome run = run_kp(folder, {"run", "--tool", tool, "--", "true"});
    EXPECT_EQ(run.status, 0);
    EXPECT_THAT(run.err, AllOf(HasSubstr("never loaded"), HasSubstr("Kokkos_ENABLE_LIBDL")));
  }
  EXPECT_THAT(
      run_kp(folder, {"run", "--tool", "highwater-mark", "--", test_program("kp_mock_app")}).err,
      AllOf(HasSubstr("--tool profile"), Not(HasSubstr("never loaded"))));
  EXPECT_THAT(run_kp(folder, {"run", "--tool", test_tool("foreign_probe_a"), "--",
                              test_program("kp_mock_app")})
                  .err,
              HasSubstr("cannot tell"));
  EXPECT_FALSE(std::filesystem::exists(folder.path("kp-run-1")));
}

TEST(Run, NamesAFullDiskAsTheCauseOfAMissingProfile) {
  // The limit would hold for files that took the output, but not for a pipe.
  const Outcome run = run_script(Sandbox(), "(ulimit -f 0; $KP run -o out -- $APP) 2>&1 | cat");
  EXPECT_THAT(run.out, AllOf(HasSubstr("files cannot be written to out: File too large"),
                             Not(HasSubstr("first snapshot"))));
}

TEST(Run, WorksInADeletedWorkingDirectory) {
  const Sandbox folder;
  const Outcome run =
      run_script(folder, "mkdir gone && cd gone && rmdir ../gone && $KP run -o $OUT -- $APP 2",
                 {{"OUT", folder.path("out")}});
  EXPECT_EQ(run.status, 0) << run.err;
  expect_run(folder, "out", 1, 2);
}

TEST(Run, ToolsGoByNameOrPathAndReplaceTheVariables) {
  const Sandbox folder;
  const Outcome run =
      run_kp(folder,
             {"run", "--tool", "kernel-timer", "--tool", "kernel_timer", "--tool", tool("hwm"),
              "--", "printenv", "KOKKOS_TOOLS_LIBS", "KOKKOS_PROFILE_LIBRARY"},
             {{"KOKKOS_TOOLS_LIBS", "a.so"}, {"KOKKOS_PROFILE_LIBRARY", "b.so"}});
  const std::string list = tools({"kernel_timer", "kernel_timer", "hwm"});
  EXPECT_THAT(lines_of(run.out), ElementsAre(list, list));
  EXPECT_THAT(lines_with(run.err, "is replaced"), SizeIs(2));
  const Outcome unknown = run_kp(folder, {"run", "--tool", "timr", "--", "echo", "ran"});
  EXPECT_EQ(unknown.status, 2);
  EXPECT_EQ(unknown.out, "");
  EXPECT_THAT(unknown.err, HasSubstr("no tool \"timr\""));
}

TEST(Run, ScriptThatSetsOneVariableFindsTheOtherUnset) {
  const Sandbox folder;
  for (const std::string name : {"KOKKOS_TOOLS_LIBS", "KOKKOS_PROFILE_LIBRARY"}) {
    folder.write("job.sh",
                 "export " + name + "=own.so; printenv KOKKOS_TOOLS_LIBS KOKKOS_PROFILE_LIBRARY");
    EXPECT_EQ(run_kp(folder, {"run", "--", "sh", "job.sh"}).out, "own.so\n");
  }
}

TEST(Run, NeverMixesRunsInAFolder) {
  const Sandbox folder;
  folder.write("out/notes.txt", "mine");
  folder.write("old/node0-1001.dat", upstream_sample("timer/node0-1001.dat"));
  const Outcome run =
      run_script(folder,
                 "$KP run -- $APP 1; $KP run -- $APP 2; $KP run -o out -- $APP 3;"
                 "$KP run -o out -- $APP 4; $KP run -o old -- $APP 5;"
                 "$KP run -o two -- sh -c '$APP 6; $APP 7';"
                 "$KP run -o again -- $APP; rm again/*; $KP run -o again -- $APP 8");
  int launches = 0;
  for (const char* path : {"kp-run-1", "kp-run-2", "out", "out/kp-run-1", "old/kp-run-1",
                           "two/part-1", "two/part-2", "again"}) {
    expect_run(folder, path, 1, ++launches);
  }
  EXPECT_EQ(folder.read("notes.txt"), "mine");
  EXPECT_THAT(run.err, AllOf(HasSubstr("goes to out/kp-run-1"), HasSubstr("kp report two/part-2")));
}

TEST(Run, WorksOutsideAndInsideMpirun) {
  if (*KP_MPIRUN == '\0') GTEST_SKIP() << "needs Open MPI";
  const Sandbox folder;
  for (const std::string script :
       {"$KP run -- $MPIRUN -np 3 $APP 1", "$MPIRUN -np 3 $KP run -- $APP 2",
        "$MPIRUN -np 3 $KP run -o out -- $APP 3", "$MPIRUN -np 3 $KP run -o out -- $APP 4"}) {
    const Outcome run = run_script(folder, script);
    EXPECT_EQ(run.status, 0) << run.err;
    EXPECT_THAT(lines_with(run.out, "Whole run"), SizeIs(1)) << script;
    EXPECT_THAT(run.out, HasSubstr("\n3 ranks"));
  }
  int launches = 0;
  for (const char* path : {"kp-run-1", "kp-run-2", "out", "out/kp-run-1"}) {
    expect_run(folder, path, 3, launches += 3);
  }
  EXPECT_EQ(run_script(folder, "$MPIRUN -np 2 $KP run -- sh -c 'exit 7'").status, 7);
}

TEST(Run, OnlyTheLastRankReportsAndNoneWaits) {
  const Sandbox folder;
  // The ranks run one after another, and the first job's last never starts.
  for (const Lines& ranks : {Lines{"0", "1", "2", "3"}, Lines{"3", "0", "2", "1"}}) {
    for (const std::string& rank : ranks) {
      const Outcome run =
          run_kp(folder, {"run", "--", test_program("kp_mock_app")},
                 {{"PMI_RANK", rank}, {"PMI_SIZE", "5"}, {"PBS_JOBID", ranks.front()}});
      EXPECT_THAT(run.out, Not(HasSubstr("Whole run")));
    }
  }
  const Outcome last = run_kp(folder, {"run", "--", test_program("kp_mock_app")},
                              {{"PMI_RANK", "4"}, {"PMI_SIZE", "5"}, {"PBS_JOBID", "3"}});
  EXPECT_THAT(last.out, HasSubstr("\n5 ranks"));
  expect_run(folder, "kp-run-2", 5, 15);
  EXPECT_THAT(run_kp(folder, {"report", "kp-run-1"}).out, HasSubstr("4 of the job's 5 ranks"));
}

TEST(Run, JobsWithNoNameOrSizeStayApart) {
  const Sandbox folder;
  const Outcome run = run_script(
      folder, "for n in 1 2; do for r in 1 0; do PMI_RANK=$r $KP run -- $APP $n; done; done");
  expect_run(folder, "kp-run-1", 2, 2);
  expect_run(folder, "kp-run-2", 2, 4);
  EXPECT_THAT(run.out, Not(HasSubstr("Whole run")));
  EXPECT_THAT(lines_with(run.err, "kp report kp-run-2"), SizeIs(1));
}

TEST(Run, BadFolderStopsALoneRunButNoRankOfAJob) {
  const Sandbox folder;
  folder.write("file", "");
  const Lines words{"run", "-o", "file/out", "--", "echo", "ran"};
  const Outcome alone = run_kp(folder, words);
  EXPECT_EQ(alone.status, 2);
  EXPECT_THAT(alone.err, HasSubstr("file/out: Not a directory"));
  const Outcome rank = run_kp(folder, words, {{"PMI_RANK", "1"}, {"PMI_SIZE", "2"}});
  EXPECT_EQ(rank.status, 0);
  EXPECT_EQ(rank.out, "ran\n");
}

TEST(Run, FindsItsToolsThroughALinkToAMovedTree) {
  if (is_emulated()) GTEST_SKIP() << "It would copy the script that stands in for kp";
  const Sandbox folder;
  const Outcome run = run_script(folder,
                                 "mkdir -p tree/bin tree/lib && cp $KP tree/bin && cp $CORE $TOOL "
                                 "tree/lib && ln -s tree/bin/kp link && ./link run -- printenv "
                                 "KOKKOS_TOOLS_LIBS",
                                 {{"CORE", tool("core")}, {"TOOL", tool("profile")}});
  EXPECT_THAT(run.out, testing::StartsWith(folder.path("tree/lib/libkp_profile")));
}

#ifdef KP_HAS_KOKKOS
// Label: kokkos
TEST(Run, RealKokkosNeedsNoFlag) {
  for (const std::string start : {"$KOKKOS", "env A=1 $KOKKOS", "sh script"}) {
    const Sandbox folder;
    folder.write("script", "$KOKKOS $1");
    const Outcome run = run_script(folder, "$KP run -- " + start + " fences",
                                   {{"KOKKOS", test_program("kp_scenarios")},
                                    {"KOKKOS_PROFILE_LIBRARY", "a.so"},
                                    {"OMP_PROC_BIND", "false"}});
    EXPECT_EQ(run.status, 0);
    EXPECT_EQ(words_of(row_with(run.out, "  work ")).at(4), "10");
    // kp cannot tell which Kokkos a script starts.
    if (start == "sh script" || is_emulated()) continue;
    EXPECT_THAT(run.err, Not(HasSubstr("deprecated")));
  }
}
#endif

TEST(Tools, ListsEachWithItsSettings) {
  const Sandbox folder;
  const Outcome run = run_kp(folder, {"tools"}, {{"KOKKOS_TOOLS_TIMER_JSON", "on"}});
  EXPECT_THAT(lines_of(run.out),
              testing::IsSupersetOf({"profile", "kernel-timer", "hwm (or highwater-mark)",
                                     "    KOKKOS_TOOLS_TIMER_JSON (now on)",
                                     "    KOKKOS_TOOLS_OUTPUT_DIR"}));
  EXPECT_EQ(run.err, "");
  EXPECT_THAT(folder.files(), IsEmpty());
}

}  // namespace
}  // namespace kp::test
