#include <gmock/gmock.h>

#include "formats/profile_json.hpp"
#include "support/reports.hpp"
#include "support/sandbox.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

const std::string kokkos_ends_first = "mpi kokkos allocate work free end-kokkos end-mpi";
const std::string mpi_ends_first = "mpi kokkos allocate work end-mpi free end-kokkos";

/// Runs a shell's `script` in the folder `job`. The three tools that can merge are loaded, and do.
struct Job : Outcome {
  explicit Job(const std::string& script, Environment environment = {}) {
    environment.insert({{"KOKKOS_TOOLS_LIBS", tools({"profile", "space_time_stack", "hwm_mpi"})},
                        {"KOKKOS_TOOLS_MERGE", "1"},
                        {"APP", test_program("kp_mpi_app")},
                        {"KP", program("kp")},
                        {"MPIRUN", KP_MPIRUN " --oversubscribe --bind-to none"},
                        {"OMPI_MCA_pml", "ob1"},
                        {"OMPI_MCA_btl", "self,vader"},
                        {"OMPI_MCA_orte_allowed_exit_without_sync", "1"},
                        {"OMPI_ALLOW_RUN_AS_ROOT", "1"},
                        {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
                        // Jobs that start at once can trip over a shared one.
                        {"OMPI_MCA_orte_tmpdir_base", folder.path("..")},
                        // One test loads a library before the sanitizer's.
                        {"ASAN_OPTIONS", "detect_leaks=0:verify_asan_link_order=0"}});
    static_cast<Outcome&>(*this) =
        folder.run({"sh", "-c", "mkdir job && cd job && " + script}, environment);
  }

  Job(int ranks, const std::string& steps, const Environment& environment = {})
      : Job("$MPIRUN -np " + std::to_string(ranks) + " $APP " + steps, environment) {}

  JobProfile profile() const {
    return from_profile_json<JobProfile>(folder.read(".kp.json")).value();
  }
  Lines warnings() const { return lines_with(err, "kp: "); }
  std::string kp_report(const std::string& path) const {
    return folder.run({program("kp"), "report", "--all", "--full-names", path}).out;
  }

  Sandbox folder;
};

std::uint64_t axpy_launches(int ranks) {
  return static_cast<std::uint64_t>(ranks * (ranks + 1) / 2);
}

void expect_reports(const Job& job, int count) {
  EXPECT_EQ(job.status, 0) << job.err;
  EXPECT_THAT(job.folder.files(".kp.json"), SizeIs(count));
  EXPECT_THAT(lines_with(job.out, "END KOKKOS PROFILING REPORT"), SizeIs(count));
  EXPECT_THAT(lines_with(job.out, "KokkosP: High water mark memory"), SizeIs(count));
}

void expect_merged(const Job& job, int ranks) {
  expect_reports(job, 1);
  const JobProfile merged = job.profile();
  EXPECT_THAT(merged.ranks, SizeIs(ranks));
  EXPECT_THAT(merged.span_rows, testing::Contains(testing::Truly([&](const JobRow& row) {
                return row.label == "axpy" && row.kind == Kind::parallel_for &&
                       row.timing.calls == axpy_launches(ranks);
              })));
  EXPECT_THAT(lines_with(job.out, "Profile written"), SizeIs(1));
  EXPECT_THAT(lines_with(job.out, "Library Initialized"), SizeIs(1));
  EXPECT_THAT(lines_with(job.out, "  Max: "), SizeIs(2));
  EXPECT_THAT(job.warnings(), IsEmpty());
}

void expect_each_on_its_own(const Job& job, int ranks) {
  expect_reports(job, ranks);
  EXPECT_THAT(job.out, Not(HasSubstr("  Max: ")));
  for (const std::string& file : job.folder.files(".kp.json")) {
    const Profile profile = from_profile_json(read_file(job.folder.path(file))).value();
    EXPECT_THAT(profile.tree, testing::Contains(testing::Truly([&](const CallNode& node) {
                  return node.label == "axpy" &&
                         node.timing.calls == static_cast<std::uint64_t>(profile.run.rank) + 1;
                })));
  }
}

class MpiJob : public testing::TestWithParam<int> {
 protected:
  const int ranks = GetParam();
  const std::string last = std::to_string(ranks - 1);
};

INSTANTIATE_TEST_SUITE_P(Ranks, MpiJob, testing::Values(1, 2, 5),
                         testing::PrintToStringParamName());

TEST_P(MpiJob, MergesWhenKokkosEndsFirst) {
  const Job job(ranks, "mpi kokkos allocate work " + last + ":long free end-kokkos end-mpi");
  expect_merged(job, ranks);
  EXPECT_THAT(job.profile().repairs, IsEmpty());
  EXPECT_THAT(memory_block(job.out, "HOST"),
              ElementsAre("MAX MEMORY ALLOCATED: " + std::to_string(ranks) + ".0 kB",
                          "MPI RANK WITH MAX MEMORY: " + last,
                          "ALLOCATIONS AT TIME OF HIGH WATER MARK:", "  100.0% x"));
  for (const Rows& rows : {top_down_rows(job.out), bottom_up_rows(job.out)}) {
    EXPECT_EQ(rows.at("long [for]").calls, 1U);
    EXPECT_THAT(rows.at("long [for]").columns,
                testing::Contains(std::to_string(100 * (ranks - 1)) + ".0%"));
  }
  EXPECT_EQ(top_down_rows(job.out).at("solve [region]/axpy [for]").calls,
            static_cast<std::uint64_t>(ranks));
}

TEST_P(MpiJob, MergesWhenMpiEndsFirstAndTakesNoLiveViewForALeak) {
  const Job job(ranks, mpi_ends_first);
  expect_merged(job, ranks);
  EXPECT_THAT(job.profile().leaks, IsEmpty());
  EXPECT_THAT(job.kp_report("job"), HasSubstr("MPI_Finalize came while Views were live"));
}

TEST_P(MpiJob, WithoutMpiEachReports) {
  const Job job(ranks, "kokkos work end-kokkos");
  expect_each_on_its_own(job, ranks);
  EXPECT_THAT(job.warnings(), SizeIs(ranks > 1 ? 1 : 0));
}

/// For `$MPIRUN`: the real MPI, made to look like another `kind` of `other_mpi.cpp`'s.
std::string app_on_other_mpi(const std::string& kind,
                             const std::string& library = test_tool("other_mpi")) {
  return " env OTHER_MPI=" + kind + " LD_PRELOAD=" + library + " $APP " + kokkos_ends_first;
}

TEST(Mpi, WithTheStandardAbiOfTheSameMpiEachReports) {
  for (const std::string& app :
       {app_on_other_mpi("abi"), app_on_other_mpi("", build_path("tests/lib/libmpi_abi.so"))}) {
    const Job job("$MPIRUN -np 2" + app);
    expect_each_on_its_own(job, 2);
    EXPECT_THAT(job.warnings(), ElementsAre(HasSubstr("uses MPI's standard ABI")));
  }
}

TEST(Mpi, MergesWhateverTheBlanksInTheVersion) {
  expect_merged(Job("$MPIRUN -np 2" + app_on_other_mpi("layout")), 2);
}

TEST_P(MpiJob, WithAnotherMpiEachReports) {
  const Job job("$MPIRUN -np " + std::to_string(ranks) + app_on_other_mpi("vendor"));
  expect_each_on_its_own(job, ranks);
  EXPECT_THAT(lines_with(job.err, "the program runs Other MPI 12"), SizeIs(ranks > 1 ? 1 : 0));
}

TEST_P(MpiJob, WhenMpiStartsAfterKokkosEachReports) {
  const Job job(ranks, "kokkos mpi work end-kokkos end-mpi");
  expect_each_on_its_own(job, ranks);
  EXPECT_THAT(lines_with(job.err, "MPI was not running"), SizeIs(ranks > 1 ? 1 : 0));
}

TEST_P(MpiJob, WhenMpiIsNeverFinalizedEachReports) {
  expect_each_on_its_own(Job(ranks, "mpi kokkos work end-kokkos barrier"), ranks);
}

TEST_P(MpiJob, WhenNeitherIsFinalizedEachReports) {
  expect_each_on_its_own(Job(ranks, "mpi kokkos work barrier"), ranks);
}

TEST_P(MpiJob, AnAbortAfterKokkossEndDoesNotHangAndLeavesThatRanksProfile) {
  const Job job(ranks,
                "mpi kokkos allocate work " + last + ":end-kokkos " + last + ":abort barrier");
  EXPECT_EQ(job.status, 9);
  std::vector<int> ranks_that_ended;
  for (const std::string& file : job.folder.files(".kp.json")) {
    const Profile profile = from_profile_json(read_file(job.folder.path(file))).value();
    if (profile.complete) ranks_that_ended.push_back(profile.run.rank);
  }
  EXPECT_THAT(ranks_that_ended, ElementsAre(ranks - 1));
}

TEST(Mpi, ASignalBetweenTheTwoEndsLeavesTheHeldProfile) {
  const Job job(1, "mpi kokkos work end-kokkos term");
  EXPECT_TRUE(from_profile_json(job.folder.read(".kp.json")).value().complete);
}

TEST(Mpi, AHandledSignalBetweenTheTwoEndsDoesNotCancelTheMerge) {
  const Job job(2, "mpi handle-term kokkos work end-kokkos 1:term end-mpi");
  expect_reports(job, 1);
  EXPECT_EQ(job.profile().rank_count(), 2U);
}

TEST(Mpi, ARankThatWorksOnAfterTheMergeAndDiesLeavesThatToo) {
  const Job job(1, "mpi kokkos work end-mpi long term");
  EXPECT_EQ(job.profile().rank_count(), 1U);
  EXPECT_EQ(from_profile_json(job.folder.read(".after-mpi.json")).value().interruption.cause,
            "SIGTERM");
}

TEST(Mpi, TheMergedProfileReplacesEveryRanksSnapshot) {
  const Job job("$MPIRUN -np 2 $APP mpi kokkos work snapshot end-mpi end-kokkos",
                {{"KOKKOS_TOOLS_SNAPSHOT_SECONDS", "0.1"}});
  EXPECT_EQ(job.profile().rank_count(), 2U);
}

TEST(Mpi, WhenARankNeverRunsKokkosTheOthersReport) {
  for (const int ranks : {1, 4}) {
    const Job job("$MPIRUN -np " + std::to_string(ranks) + " $APP " +
                      (ranks == 1 ? mpi_ends_first : kokkos_ends_first) +
                      " : -np 1 $APP mpi end-mpi",
                  {{"KOKKOS_TOOLS_MERGE_SECONDS", "1"}});
    expect_each_on_its_own(job, ranks);
    EXPECT_THAT(job.warnings(), SizeIs(std::min(ranks, 2)));
    EXPECT_THAT(job.warnings(), Each(HasSubstr("not all ranks came to merge within 1 s")));
  }
}

TEST(Mpi, WhenARankComesTooLateEachReports) {
  const Job job(2, "mpi kokkos work end-kokkos 1:late end-mpi",
                {{"KOKKOS_TOOLS_MERGE_SECONDS", "1"}});
  expect_each_on_its_own(job, 2);
  EXPECT_THAT(job.warnings(), SizeIs(2));
  EXPECT_THAT(job.warnings(), Each(HasSubstr("not all ranks came to merge within 1 s")));
}

TEST(Mpi, WhenRanksHaveDifferentToolsEachReports) {
  const Job job("$MPIRUN -np 2 $APP " + kokkos_ends_first + " : -np 1 env KOKKOS_TOOLS_LIBS='" +
                tools({"profile", "hwm_mpi", "space_time_stack"}) + "' $APP " + kokkos_ends_first);
  expect_each_on_its_own(job, 3);
  EXPECT_THAT(job.err, HasSubstr("with the same tools"));
}

TEST(Mpi, WhenRank0CannotWriteTheOthersKeepTheirProfiles) {
  const Job job("$MPIRUN -np 1 env KOKKOS_TOOLS_OUTPUT_DIR=/dev/null/out $APP " +
                    kokkos_ends_first + " : -np 2 $APP " + kokkos_ends_first,
                {{"KOKKOS_TOOLS_LIBS", tool("profile")}});
  EXPECT_EQ(job.status, 0);
  EXPECT_THAT(job.folder.files(".kp.json"), SizeIs(2));
  EXPECT_EQ(timer_rows(job.out).at("ParFor axpy").calls, 1U);
  EXPECT_THAT(job.err, HasSubstr("rank 0 could not write"));
}

TEST(Mpi, MergesFromAtexitWithoutKokkossEndAndNotInAChild) {
  expect_merged(Job(2, "mpi end-mpi-at-exit kokkos work"), 2);
  expect_merged(Job(2, "mpi kokkos work end-kokkos fork end-mpi"), 2);
}

TEST(Mpi, WorkAfterMpisEndIsNotLost) {
  const Job job(2, "mpi kokkos work end-mpi 0:long end-kokkos");
  EXPECT_THAT(job.profile().ranks, SizeIs(2));
  EXPECT_THAT(job.kp_report(job.folder.files(".after-mpi.json").at(0)), HasSubstr("long"));
  EXPECT_THAT(lines_with(job.out, "END KOKKOS PROFILING REPORT"), SizeIs(2));
  EXPECT_THAT(job.warnings(), ElementsAre(HasSubstr("rank 0 ran kernels for")));
}

TEST(Mpi, MergingInTheJobAndAfterItGiveTheSameReport) {
  // The leak makes each rank write its own profile while it waits for the merge.
  const Job job(5, "mpi kokkos allocate work many 3:long end-kokkos copy end-mpi");
  const auto report_of = [&](const std::string& path) {
    return replaced(replaced(job.kp_report(path), R"(own/|\.kp\.json)", ""), " +", " ");
  };
  ASSERT_THAT(job.folder.files(".kp.json"), SizeIs(5 + 1));
  EXPECT_THAT(report_of("job"), testing::AllOf(HasSubstr("5 ranks"), HasSubstr("k499")));
  EXPECT_EQ(report_of("job"), report_of("own"));
}

TEST(Mpi, OnlyTheMpiToolsMergeByDefaultAndTheSettingStopsThem) {
  Environment environment{
      {"KOKKOS_TOOLS_LIBS", tools({"profile", "hwm_mpi"}) + ';' + test_tool("merging_stack")},
      {"KOKKOS_TOOLS_MERGE", ""}};
  const Job job(2, kokkos_ends_first, environment);
  EXPECT_THAT(job.folder.files(".kp.json"), SizeIs(2));
  EXPECT_THAT(lines_with(job.out, "  Max: "), SizeIs(2));

  environment["KOKKOS_TOOLS_MERGE"] = "0";
  expect_each_on_its_own(Job(2, kokkos_ends_first, environment), 2);
}

TEST(Mpi, HighWaterMarkHasUpstreamsLayout) {
  const Job job(2, kokkos_ends_first, {{"KOKKOS_TOOLS_LIBS", tool("hwm_mpi")}});
  EXPECT_EQ(replaced(job.out, "[0-9]+", "0"),
            replaced(upstream_sample("hwm-mpi2.stdout.txt"), "[0-9]+", "0"));
  const Lines words = words_of(replaced(lines_with(job.out, "Max: ").at(0), ",", ""));
  EXPECT_EQ(std::stol(words.at(5)), (std::stol(words.at(1)) + std::stol(words.at(3))) / 2);
}

TEST(Mpi, TheStackHasUpstreamsLayout) {
  const auto frame_of = [](const std::string& text) {
    return replaced(replaced(text, R"(.*(\|->|%).*\n)", ""), "[0-9][0-9.e-]*", "0");
  };
  const Job job(2, kokkos_ends_first, {{"KOKKOS_TOOLS_LIBS", tool("space_time_stack")}});
  EXPECT_EQ(frame_of(job.out), frame_of(upstream_sample("mpi2.txt")));
}

TEST(Mpi, RanksNeverShareTheStacksJsonFile) {
  Environment environment{{"KOKKOS_TOOLS_LIBS", tool("space_time_stack")},
                          {"KOKKOS_PROFILE_EXPORT_JSON", "1"}};
  const Job job(2, kokkos_ends_first, environment);
  EXPECT_THAT(job.folder.read(".json"), HasSubstr("\"number-of-calls\" : 2,"));
  EXPECT_THAT(job.folder.files(), ElementsAre("job/noname.json"));

  environment["KOKKOS_TOOLS_MERGE"] = "0";
  EXPECT_THAT(Job(2, kokkos_ends_first, environment).folder.files(),
              ElementsAre("job/noname-1.json", "job/noname.json"));
}

TEST(Mpi, KpRunMergesInsideAndOutsideTheLauncherAndCountsTimerFilesOnce) {
  const std::string kp_run = "$KP run --merge -t profile -t kernel-timer -- ";
  for (const std::string& launch : {kp_run + "$MPIRUN -np 3", "$MPIRUN -np 3 " + kp_run}) {
    const Job job("unset KOKKOS_TOOLS_LIBS KOKKOS_TOOLS_MERGE; " + launch + " $APP " +
                  kokkos_ends_first);
    EXPECT_THAT(job.folder.files(".kp.json"), SizeIs(1));
    EXPECT_THAT(job.folder.files(".dat"), SizeIs(3));
    EXPECT_THAT(job.out, testing::AllOf(HasSubstr("\n3 ranks"), Not(HasSubstr("mix different"))));
    const std::string merged = job.folder.files(".kp.json").at(0);
    for (const std::string& path : {merged, std::string("job/kp-run-1")}) {
      EXPECT_EQ(
          timer_rows(job.folder.run({program("kp_reader"), path}).out).at("ParFor axpy").calls,
          axpy_launches(3));
    }
  }
}

}  // namespace
}  // namespace kp::test
