#include "base/rank.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdint>
#include <cstdlib>

#include "base/text/strings.hpp"
#include "kp/output.hpp"

namespace kp {
namespace {

enum class SetBy : std::uint8_t {
  one_launcher,
  also_srun,  ///< Slurm sets it too, and may then give the job's size only under its own name.
  all_slurm,  ///< Even a batch script has it: as rank 0, with no size.
};

struct Launcher {
  const char* rank;
  const char* size;
  SetBy set_by = SetBy::one_launcher;
};

// MPI's own come first: under `mpirun` in a batch job, the scheduler's counts nodes or is 0.
constexpr std::array<Launcher, 11> launchers{{
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
    {"MVP_COMM_WORLD_RANK", "MVP_COMM_WORLD_SIZE"},
    {"PMI_RANK", "PMI_SIZE", SetBy::also_srun},
    {"PMI_ID", nullptr},  // MPICH's Hydra with -pmi-port.
    {"JSM_NAMESPACE_RANK", "JSM_NAMESPACE_SIZE"},
    {"PMIX_RANK", nullptr, SetBy::also_srun},
    {"PALS_RANKID", nullptr, SetBy::also_srun},
    {"ALPS_APP_PE", nullptr, SetBy::also_srun},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", SetBy::all_slurm},
}};

/// An id, and a variable that tells apart the jobs that share it. A launcher's own come first,
/// since under it the scheduler's can differ from node to node. Open MPI's namespace is only a
/// short hash, but its key is random.
constexpr std::array<std::array<const char*, 2>, 9> job_variables{{
    {"I_MPI_HYDRA_UUID", nullptr},
    {"MPIRUN_ID", nullptr},  // MVAPICH's mpirun_rsh.
    {"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports"},
    {"PALS_APID", nullptr},
    {"ALPS_APP_ID", nullptr},
    {"FLUX_JOB_ID", "FLUX_JOB_ID_PATH"},
    {"SLURM_JOB_ID", "SLURM_STEP_ID"},
    {"PBS_JOBID", nullptr},
    {"LSB_JOBID", nullptr},
}};

std::string_view text_in(const char* variable) {
  const char* text = variable != nullptr ? std::getenv(variable) : nullptr;
  return text != nullptr ? text : "";
}

std::optional<int> count_in(const char* variable) {
  const long long count = parse_integer(text_in(variable)).value_or(-1);
  return count >= 0 && count <= INT_MAX ? std::optional(static_cast<int>(count)) : std::nullopt;
}

bool has_controlling_terminal() {
  const int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  return terminal >= 0 && close(terminal) == 0;
}

/// `srun -n 4 --pty bash` makes the shell task 0 of 4, and every command typed there inherits those
/// variables. `SLURM_PTY_PORT` alone does not show it, since real ranks have that too: those of a
/// later `srun`, which have no terminal; those of Hydra, which sets `MPI_LOCALRANKID`; and that of
/// `srun --pty ./app`, which is in the process group of its session's leader.
bool was_typed_into_srun_shell() {
  return !text_in("SLURM_PTY_PORT").empty() && count_in("SLURM_PROCID") == 0 &&
         text_in("MPI_LOCALRANKID").empty() && getpgrp() != getsid(0) && has_controlling_terminal();
}

/// Null if this process is not a rank of a job.
const Launcher* own_launcher() {
  const auto launcher = std::find_if(launchers.begin(), launchers.end(),
                                     [](const Launcher& each) { return count_in(each.rank); });
  if (launcher == launchers.end()) return nullptr;
  if (launcher->set_by == SetBy::one_launcher || count_in(launcher->rank) > 0) return &*launcher;
  const bool is_batch_script = launcher->set_by == SetBy::all_slurm && !count_in(launcher->size);
  return is_batch_script || was_typed_into_srun_shell() ? nullptr : &*launcher;
}

}  // namespace

bool has_launcher() { return own_launcher() != nullptr; }

int launcher_rank() {
  const Launcher* own = own_launcher();
  return own != nullptr ? count_in(own->rank).value_or(0) : 0;
}

int launcher_ranks() {
  const Launcher* own = own_launcher();
  if (own == nullptr) return 0;
  if (own->set_by == SetBy::one_launcher) return count_in(own->size).value_or(0);
  for (const Launcher& launcher : launchers) {
    const std::optional<int> size = count_in(launcher.size);
    if (size && count_in(launcher.rank) == count_in(own->rank)) return *size;
  }
  return 0;
}

std::string launcher_job() {
  for (const auto& [job, detail] : job_variables) {
    if (!text_in(job).empty()) return std::string(text_in(job)).append(" ").append(text_in(detail));
  }
  return "";
}

std::string ranked_process_name() { return process_name() + '-' + std::to_string(launcher_rank()); }

}  // namespace kp
