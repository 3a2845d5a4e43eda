#include "kp/launch.hpp"

#include <array>

#include "core/setup/rank.hpp"
#include "kp/console.hpp"
#include "kp/output.hpp"

namespace kp::cli {
namespace {

/// A launcher's own come first, since under it the scheduler's can differ from node to node. Open
/// MPI's namespace is only a short hash, but its key is random.
constexpr std::array<std::array<const char*, 2>, 6> job_variables{
    {{"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports"},
     {"PALS_APID", ""},
     {"FLUX_JOB_ID", ""},
     {"SLURM_JOB_ID", "SLURM_STEP_ID"},
     {"PBS_JOBID", ""},
     {"LSB_JOBID", ""}}};

std::string job_identity() {
  for (const auto& [job, detail] : job_variables) {
    if (!variable(job).empty()) return variable(job) + ' ' + variable(detail);
  }
  return "";
}

}  // namespace

Launch Launch::of_this_process() {
  Launch launch{launcher_rank(), launcher_ranks(), ""};
  if (!has_launcher()) launch.ranks = 1;
  if (launch.rank >= launch.ranks) launch.ranks = 0;
  const std::string identity = launch.is_alone() ? process_name() : job_identity();
  launch.job = "job-" + std::to_string(std::hash<std::string>()(identity)) + '-' +
               std::to_string(launch.ranks);
  return launch;
}

}  // namespace kp::cli
