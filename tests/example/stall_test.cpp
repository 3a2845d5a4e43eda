// Label of every test: kokkos
#include <gmock/gmock.h>

#include "support/sandbox.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

/// Such as `hangs.cpp:12`, for the line with that mark. Without libdw there are no lines.
std::string marked_line(const std::string& mark) {
  const std::string source = read_file(source_path("tests/example/hangs.cpp"));
  const std::string before = source.substr(0, source.find("// Line: " + mark));
  return KP_HAS_LINES == 0
             ? ""
             : "hangs.cpp:" + std::to_string(1 + std::count(before.begin(), before.end(), '\n'));
}

struct StalledJob {
  /// Waits until `threads` have been told of, takes the report, and then runs `end`.
  StalledJob(const std::string& command, int threads, const std::string& end) {
    const Sandbox folder;
    outcome = folder.run({"sh", "-c",
                          ": >err; $KP run --stall 1 -o run -- " + command +
                              " 2>err >out & job=$!\n"
                              "until [ $(grep -c ', is in ' err) -ge " +
                              std::to_string(threads) +
                              " ]; do sleep 0.1; done\n"
                              "$KP report --all run >report\n" +
                              end + "; wait $job"},
                         {{"KP", program("kp")},
                          {"HANGS", test_program("kp_hangs")},
                          {"COLUMNS", "2000"},
                          {"OMP_NUM_THREADS", "1"},
                          {"OMP_PROC_BIND", "false"},
                          {"OMPI_MCA_pml", "ob1"},
                          {"OMPI_MCA_btl", "self,vader"},
                          {"OMPI_MCA_mpi_yield_when_idle", "1"},
                          {"OMPI_MCA_odls_base_sigkill_timeout", "0"},
                          {"OMPI_MCA_orte_tmpdir_base", folder.path("..")},
                          {"OMPI_ALLOW_RUN_AS_ROOT", "1"},
                          {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"}});
    err = read_file(folder.path("err"));
    last_report = read_file(folder.path("out"));
    report = replaced(read_file(folder.path("report")), "\\s+", " ");
  }

  Outcome outcome;
  std::string err;
  std::string report;  ///< Of the running job, on one line.
  std::string last_report;
};

TEST(Stall, HungKernelIsNamedOnceAndTheJobGoesOn) {
  const StalledJob job("$HANGS kernel", 1, "sleep 1.2; touch go");
  EXPECT_EQ(job.outcome.status, 0);
  EXPECT_THAT(lines_with(job.err, "has made no progress for"), testing::SizeIs(1));
  EXPECT_THAT(job.err,
              testing::HasSubstr(R"(thread 0, is in region "step" > kernel "newton", at )" +
                                 marked_line("kernel")));
  EXPECT_THAT(job.report,
              testing::ContainsRegex(
                  R"(It had stalled after .* into the kernel "newton", in the region "step".*)" +
                  marked_line("kernel")));
  EXPECT_THAT(job.err + job.report, testing::Not(testing::HasSubstr("View is allocated")));
  EXPECT_THAT(job.last_report, testing::AllOf(testing::HasSubstr("newton"),
                                              testing::Not(testing::HasSubstr("stalled"))));
}

TEST(Stall, ViewInsideAKernelIsGivenAsTheCause) {
  if (KP_KOKKOS_VERSION < 404) GTEST_SKIP() << "this hangs since Kokkos 4.4";
  const StalledJob job("$HANGS view", 1,
                       "until grep -q 'since Kokkos' err; do sleep 0.1; done; kill $job");
  EXPECT_THAT(job.err, testing::HasSubstr(R"(is in kernel "assemble" > )"));
  for (const std::string& text : {job.err, job.report})
    EXPECT_THAT(text, testing::HasSubstr("A View is allocated or freed inside a running kernel"));
}

TEST(Stall, RanksOfAnMpiDeadlockAreGroupedByWhereTheyStand) {
  if (std::string(KP_MPIRUN).empty()) GTEST_SKIP() << "there is no MPI";
  const StalledJob job(KP_MPIRUN " --oversubscribe --bind-to none -np 4 $HANGS mpi", 4,
                       "kill $job");
  EXPECT_THAT(job.err,
              testing::HasSubstr(R"(rank 0, thread 0, is in region "step" > call "MPI_Recv", at )" +
                                 marked_line("receive")));
  EXPECT_THAT(
      job.err,
      testing::HasSubstr(
          R"(rank 1, thread 0, is in region "step" > region "poll" > call "MPI_Iprobe", at )" +
          marked_line("poll")));
  EXPECT_THAT(
      job.report,
      testing::ContainsRegex(
          R"(Rank 0 had stalled .*"MPI_Recv".*)" + marked_line("receive") +
          R"(.* Rank 1 had stalled.*"MPI_Iprobe", in the region "step" > "poll".* 2 other ranks had stalled.*"MPI_Barrier".*ranks 2, 3)"));
}

TEST(Stall, OptionNeedsSecondsAndTheProfile) {
  EXPECT_THAT(Sandbox().run({program("kp"), "run", "--stall", "5m", "true"}).err,
              testing::HasSubstr("is not a number of seconds"));
  EXPECT_THAT(Sandbox().run({program("kp"), "run", "--stall", "5", "-t", "hwm", "true"}).err,
              testing::HasSubstr("needs the profile"));
}

}  // namespace
}  // namespace kp::test
