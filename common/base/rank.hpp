#pragma once

#include <string>

#include "kp/api.hpp"

namespace kp {

/// Whether a launcher such as mpirun or srun started this process as a rank of a job.
KP_API bool has_launcher();

/// This process's rank according to its launcher, or 0. Needs no MPI.
KP_API int launcher_rank();

/// How many ranks the launcher started, or 0 if it does not say.
KP_API int launcher_ranks();

/// The same on all ranks of a job, and empty if nothing names it. Under a launcher that gives its
/// jobs no id, it is the scheduler's, which all launches in one batch job share.
KP_API std::string launcher_job();

/// `<host>-<pid>-<rank>`.
KP_API std::string ranked_process_name();

}  // namespace kp
