#pragma once

#include <string>

#include "kp/api.hpp"

namespace kp {

/// This process's rank according to its launcher, or 0. Needs no MPI.
KP_API int launcher_rank();

/// `<host>-<pid>-<rank>`.
KP_API std::string ranked_process_name();

}  // namespace kp
