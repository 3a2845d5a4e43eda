#pragma once

#include <string>

#include "kp/api.hpp"

namespace kp {

/// Whether a launcher such as mpirun or srun started this process as a rank of a job.
KP_API bool has_launcher();

/// This process's rank according to its launcher, or 0. Needs no MPI.
KP_API int launcher_rank();

/// How many ranks that launcher started, or 0 if it does not say.
KP_API int launcher_ranks();

/// `<host>-<pid>-<rank>`.
KP_API std::string ranked_process_name();

}  // namespace kp
