#include "core/rank.hpp"

#include <climits>
#include <cstdlib>

#include "kp/output.hpp"
#include "model/strings.hpp"

namespace kp {

int launcher_rank() {
  // MPI's own come first: under `mpirun` in a batch job, the scheduler's counts nodes or is 0.
  for (const char* variable : {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "PALS_RANKID",
                               "FLUX_TASK_RANK", "SLURM_PROCID"}) {
    const char* text = std::getenv(variable);
    const long long rank = text != nullptr ? parse_integer(text).value_or(-1) : -1;
    if (rank >= 0 && rank <= INT_MAX) return static_cast<int>(rank);
  }
  return 0;
}

std::string ranked_process_name() { return process_name() + '-' + std::to_string(launcher_rank()); }

}  // namespace kp
