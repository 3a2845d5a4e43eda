#pragma once

namespace kp {

/// Sends the MPI calls of the program and its libraries through wrappers that time them. Call it
/// again for libraries that are loaded later: with none, it is cheap. Throws a `std::exception`
/// with the reason if the program has MPI calls that cannot be timed.
void redirect_mpi_calls();

}  // namespace kp
