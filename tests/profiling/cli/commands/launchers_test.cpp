// How a process learns its place in a job, from the variables that each launcher sets.
#include <iostream>

#include "profiling/cli/commands/run_script.hpp"
#include "profiling/cli/commands/terminal.hpp"

namespace kp::test {
namespace {

/// `<rank> of <size>`, as the profile of a run with these variables has it.
std::string place_in_profile(const Sandbox& folder) {
  const RunInfo run = from_profile_json(folder.read(".kp.json")).value().run;
  return std::to_string(run.rank) + " of " + std::to_string(run.job_ranks);
}

std::string place_with(const std::string& variables) {
  const Sandbox folder;
  run_script(folder, variables + " $APP", {{"KOKKOS_TOOLS_LIBS", tool("profile")}});
  return place_in_profile(folder);
}

TEST(Launchers, EachGivesItsRankAndSizeOverTheSchedulers) {
  const std::string daemon = "SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=2 ";
  for (const std::string prefix :
       {"OMPI_COMM_WORLD", "MV2_COMM_WORLD", "MVP_COMM_WORLD", "PMI", "JSM_NAMESPACE"})
    EXPECT_EQ(place_with(daemon + prefix + "_RANK=3 " + prefix + "_SIZE=8"), "3 of 8") << prefix;
  EXPECT_EQ(place_with(daemon + "FLUX_TASK_RANK=3 FLUX_JOB_SIZE=8"), "3 of 8");
  EXPECT_EQ(place_with("PMIX_RANK=3 JSM_NAMESPACE_RANK=3 JSM_NAMESPACE_SIZE=8"), "3 of 8");
  for (const std::string sizeless : {"PMI_ID", "PMIX_RANK", "PALS_RANKID", "ALPS_APP_PE"})
    EXPECT_EQ(place_with(daemon + sizeless + "=3"), "3 of 0") << sizeless;
  // Slurm counts Hydra's daemons there, one on each node.
  EXPECT_EQ(place_with(daemon + "PMI_ID=0"), "0 of 0");
}

TEST(Launchers, CommandInAShellFromSrunIsNoRankButWhatItLaunchesIs) {
  const Environment task_0{{"SLURM_PTY_PORT", "40000"},
                           {"SLURM_PROCID", "0"},
                           {"SLURM_STEP_NUM_TASKS", "4"},
                           {"PMI_RANK", "0"},
                           {"PMI_SIZE", "4"},
                           {"KP", program("kp")},
                           {"APP", test_program("kp_mock_app")}};
  // With `-m`, a shell starts each command in a process group of its own, as an interactive one
  // does.
  const auto on_terminal = [&](const std::string& flags, const std::string& variables) {
    const Sandbox folder;
    const Outcome run = folder.fork(task_0, [&] {
      std::cout
          << Terminal(80, {"/bin/sh", flags, "-c", variables + " $KP run -- $APP; exit"}).output();
    });
    return place_in_profile(folder) +
           (lines_with(run.out, "Whole run").empty() ? "" : ", reported");
  };
  EXPECT_EQ(on_terminal("-m", ""), "0 of 0, reported");
  EXPECT_EQ(on_terminal("+m", ""), "0 of 4");
  EXPECT_EQ(on_terminal("-m", "MPI_LOCALRANKID=0"), "0 of 4");
  EXPECT_EQ(on_terminal("-m", "OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=2"), "0 of 2");

  const Sandbox later_srun;
  later_srun.fork(task_0, [] {
    setsid();  // No terminal.
    if (fork() != 0) return static_cast<void>(wait(nullptr));
    setpgid(0, 0);
    std::exit(std::system("$KP run -- $APP") == 0 ? 0 : 1);
  });
  EXPECT_EQ(place_in_profile(later_srun), "0 of 4");
}

TEST(Launchers, JobsOfASweepAreToldApartByTheirIds) {
  for (const std::string id : {"PMIX_NAMESPACE", "I_MPI_HYDRA_UUID", "MPIRUN_ID", "ALPS_APP_ID"}) {
    const Sandbox folder;
    folder.write("sweep.sh", "for last in 1 3; do for rank in $(seq $last -1 0); do " + id +
                                 "=job$last PMIX_RANK=$rank $APP $last; done; done");
    run_script(folder, "PBS_JOBID=7 $KP run -o out -- sh sweep.sh");
    SCOPED_TRACE(id);
    expect_run(folder, "out/part-1", 2, 2 * 1);
    expect_run(folder, "out/part-2", 4, 4 * 3);
  }
}

/// Runs a rank of a job of `size`, and returns the variables that its program gets.
std::string run_rank(const Sandbox& folder, int rank, int size, const std::string& script) {
  return run_kp(folder, {"run", "--", "sh", script},
                {{"PMI_RANK", std::to_string(rank)}, {"PMI_SIZE", std::to_string(size)}})
      .out;
}

TEST(Launchers, OnlyOneRankLooksIntoTheCommand) {
  const Sandbox folder;
  const std::string show = "env | grep -o -e ^KOKKOS_TOOLS_LIBS -e ^KOKKOS_PROFILE_LIBRARY | sort";
  folder.write("job.sh", show + " # KOKKOS_TOOLS_LIBS=");
  EXPECT_EQ(run_rank(folder, 2, 4, "job.sh"), "KOKKOS_TOOLS_LIBS\n");
  // A rank that read the script now would set both.
  folder.write("job.sh", show);
  EXPECT_EQ(run_rank(folder, 0, 4, "job.sh"), "KOKKOS_TOOLS_LIBS\n");
  folder.write("other.sh", show);
  EXPECT_EQ(run_rank(folder, 1, 4, "other.sh"), "KOKKOS_PROFILE_LIBRARY\nKOKKOS_TOOLS_LIBS\n");
}

TEST(Launchers, RanksClearTheirMeetingsAwayAsTheyEnd) {
  const Sandbox folder;
  folder.write("job.sh", "");
  for (int rank = 0; rank < 8; ++rank) run_rank(folder, rank, 9, "job.sh");
  EXPECT_EQ(run_script(folder, "find . -name 'ended-*' | grep -c .").out, "1\n");
}

}  // namespace
}  // namespace kp::test
