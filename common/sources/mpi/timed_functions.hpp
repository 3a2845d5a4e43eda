#pragma once

#include <string_view>

namespace kp {

/// Whether kp times the function `name`, such as `MPI_Send`. Queries such as `MPI_Comm_rank` cost
/// less than timing them would. Each timed function fits the wrappers of `call_wrappers.hpp`.
bool is_timed_mpi_function(std::string_view name);

}  // namespace kp
