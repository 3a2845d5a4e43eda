#include "core/setup/rank.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>

#include "kp/output.hpp"
#include "text/strings.hpp"

namespace kp {
namespace {

struct Launcher {
  const char* rank;
  const char* size;
  bool also_in_job_script = false;  ///< The script itself is rank 0 there, with no size.
};

// MPI's own come first: under `mpirun` in a batch job, the scheduler's counts nodes or is 0.
constexpr std::array<Launcher, 6> launchers{{{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                             {"PMI_RANK", "PMI_SIZE"},
                                             {"PMIX_RANK", nullptr},
                                             {"PALS_RANKID", nullptr},
                                             {"FLUX_TASK_RANK", "FLUX_JOB_SIZE"},
                                             {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", true}}};

std::optional<int> count_in(const char* variable) {
  const char* text = variable != nullptr ? std::getenv(variable) : nullptr;
  const long long count = text != nullptr ? parse_integer(text).value_or(-1) : -1;
  return count >= 0 && count <= INT_MAX ? std::optional(static_cast<int>(count)) : std::nullopt;
}

}  // namespace

bool has_launcher() {
  return std::any_of(launchers.begin(), launchers.end(), [](const Launcher& launcher) {
    const std::optional<int> rank = count_in(launcher.rank);
    return rank && (!launcher.also_in_job_script || *rank > 0 || count_in(launcher.size));
  });
}

int launcher_rank() {
  for (const Launcher& launcher : launchers) {
    if (const std::optional<int> rank = count_in(launcher.rank)) return *rank;
  }
  return 0;
}

int launcher_ranks() {
  // `srun` also sets PMIx's variables, which give no size.
  for (const Launcher& launcher : launchers) {
    const std::optional<int> size = count_in(launcher.size);
    if (size && count_in(launcher.rank) == launcher_rank()) return *size;
  }
  return 0;
}

std::string ranked_process_name() { return process_name() + '-' + std::to_string(launcher_rank()); }

}  // namespace kp
