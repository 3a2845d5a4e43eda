#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "formats/profile_json.hpp"
#include "mpi_nodes.hpp"
#include "support/sandbox.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

using Json = nlohmann::json;
using testing::HasSubstr;
using testing::SizeIs;

/// Rank 1 sleeps 0.3 s while rank 0 waits. A busy machine may bring rank 0 to its wait late.
constexpr double planted_seconds = 0.3;
constexpr double least_wait = 0.1;

const Calls calls_of_a_rank{
    {"solve/MPI_Barrier", 1}, {"solve/halo/MPI_Allreduce", 3}, {"MPI_Barrier", 1}};

/// The parameter names the MPI.
class RealMpi : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (launcher().empty()) GTEST_SKIP() << "this MPI is missing";
  }

  static bool is_open_mpi() { return GetParam() == "openmpi"; }
  static std::string launcher() { return is_open_mpi() ? KP_MPIRUN_openmpi : KP_MPIRUN_mpich; }

  /// Runs two ranks of `command`, in which `$BUILT` is the folder of this MPI's programs.
  Outcome launch(const std::string& command, Environment environment = {}) const {
    environment.insert({{"KOKKOS_TOOLS_LIBS", tool("profile")},
                        {"BUILT", build_path("tests/" + GetParam())},
                        {"OMPI_MCA_pml", "ob1"},
                        {"OMPI_MCA_btl", "self,vader"},
                        {"OMPI_MCA_odls_base_sigkill_timeout", "0"},
                        {"OMPI_MCA_orte_tmpdir_base", folder.path("..")},
                        {"OMPI_ALLOW_RUN_AS_ROOT", "1"},
                        {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
                        {"ASAN_OPTIONS", "detect_leaks=0:verify_asan_link_order=0"}});
    const std::string options = is_open_mpi() ? " --oversubscribe --bind-to none" : "";
    return folder.run({"sh", "-c", launcher() + options + " -np 2 " + command}, environment);
  }

  void expect_planted_wait(const Outcome& job) const {
    EXPECT_EQ(job.status, 0) << job.err;
    EXPECT_THAT(lines_with(job.err, "MPI"), SizeIs(0));
    ASSERT_THAT(folder.files(".kp.json"), SizeIs(2));
    for (const std::string& file : folder.files(".kp.json")) {
      const Profile profile = from_profile_json(read_file(folder.path(file))).value();
      Rows nodes = mpi_nodes(profile.tree);
      EXPECT_EQ(calls_of(nodes), calls_of_a_rank);
      const double wait = nodes["solve/halo/MPI_Allreduce"].seconds;
      if (profile.run.rank == 0) {
        EXPECT_GT(wait, least_wait);
        continue;
      }
      const auto halo = std::find_if(profile.tree.begin(), profile.tree.end(),
                                     [](const CallNode& node) { return node.label == "halo"; });
      ASSERT_NE(halo, profile.tree.end());
      EXPECT_GT(halo->timing.seconds - wait, 0.99 * planted_seconds) << "the sleep is not MPI's";
    }
  }

  void expect_wait_in_report() const {
    const Json report = Json::parse(folder.run({program("kp"), "report", "--json", "."}).out);
    Rows rows;
    for (const Json& row : report.at("mpi_calls"))
      rows[row.at("name")] = {row.at("calls"), row.at("seconds"), {}};
    EXPECT_EQ(calls_of(rows), (Calls{{"MPI_Allreduce", 6}, {"MPI_Barrier", 4}}));
    EXPECT_GT(rows["MPI_Allreduce"].seconds, least_wait);
    const double average_rank = (rows["MPI_Allreduce"].seconds + rows["MPI_Barrier"].seconds) / 2;
    EXPECT_NEAR(report.at("budget").at("mpi"), average_rank, 1e-3);
  }

  Sandbox folder;
};

INSTANTIATE_TEST_SUITE_P(Both, RealMpi, testing::Values("openmpi", "mpich"),
                         [](const auto& test) { return test.param; });

TEST_P(RealMpi, AWaitIsFoundInItsCallAndRegionAndOnOneTimeline) {
  expect_planted_wait(
      launch("$BUILT/lazy", {{"KOKKOS_TOOLS_LIBS", tools({"chrome_tracing", "profile"})}}));
  expect_wait_in_report();

  // No rank can leave a collective before the other has entered it.
  std::vector<Json> first_calls;
  for (const char* ending : {"-0.json", "-1.json"}) {
    for (const std::string& file : folder.files(ending)) {
      const Json trace = Json::parse(read_file(folder.path(file)));
      const auto call = std::find_if(trace.begin(), trace.end(), [](const Json& event) {
        return event.at("name") == "MPI_Allreduce" && event.at("cat") == "[mpi]";
      });
      if (call != trace.end()) first_calls.push_back(*call);
    }
  }
  ASSERT_THAT(first_calls, SizeIs(2));
  const double end_of_wait =
      first_calls[0].at("ts").get<double>() + first_calls[0].at("dur").get<double>();
  EXPECT_GT(end_of_wait, first_calls[1].at("ts").get<double>() - 100);
}

TEST_P(RealMpi, CxxWithAReadOnlyGotAndNoPlt) { expect_planted_wait(launch("$BUILT/no-plt")); }

TEST_P(RealMpi, ALibraryThatAProgramWithoutPieLoadsLater) {
  expect_planted_wait(launch("$BUILT/no-pie $BUILT/c.so"));
}

TEST_P(RealMpi, Fortran) { expect_planted_wait(launch("$BUILT/lazy $BUILT/fortran.so")); }

TEST_P(RealMpi, APreloadedToolStillSeesEveryCall) {
  const Outcome job = launch("env LD_PRELOAD=$BUILT/counting-tool.so $BUILT/lazy");
  expect_planted_wait(job);
  EXPECT_THAT(lines_with(job.out, "the other tool saw 3 calls"), SizeIs(2));
}

TEST_P(RealMpi, AToolInTheProgramStillSeesEveryCall) {
  const Outcome job = launch("$BUILT/with-tool");
  expect_planted_wait(job);
  EXPECT_THAT(lines_with(job.out, "the other tool saw 3 calls"), SizeIs(2));
}

TEST_P(RealMpi, TheReportOfAHungJobNamesTheCall) {
  EXPECT_NE(launch("$BUILT/lazy hang").status, 0);
  const Outcome report = folder.run({program("kp"), "report", "."});
  EXPECT_THAT(report.out, HasSubstr("MPI_Sendrecv")) << report.err;
}

// kp can merge only over the MPI that it was built with, which for the tests is Open MPI.
TEST_P(RealMpi, AJobThatAsksToMergeGivesTheSameReport) {
  EXPECT_EQ(launch("$BUILT/lazy", {{"KOKKOS_TOOLS_MERGE", "1"}}).status, 0);
  EXPECT_THAT(folder.files(".kp.json"), SizeIs(is_open_mpi() ? 1 : 2));
  expect_wait_in_report();
}

}  // namespace
}  // namespace kp::test
