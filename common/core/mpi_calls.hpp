// How the time of MPI calls gets into the record. The profile intercepts them, and the core keeps
// each as a span of the calling thread.
#pragma once

#include <atomic>
#include <cstdint>

#include "base/text/strings.hpp"
#include "kp/api.hpp"

namespace kp {

struct Label;

/// Define one as a static object for each function.
struct MpiFunction {
  const char* name;
  std::atomic<const Label*> label{nullptr};  ///< For the core.
};

/// Returns the id for `end_mpi_call`. It is 0, and nothing is recorded, inside another MPI call or
/// a callback, after the run, and on a thread that has raised no Kokkos event.
KP_API std::uint64_t begin_mpi_call(MpiFunction& function, std::uint64_t reduced_values) noexcept;
KP_API void end_mpi_call(std::uint64_t id) noexcept;

/// Whether an MPI function returns at once, so that programs wait by calling it in a loop.
constexpr bool is_mpi_poll(std::string_view name) {
  return starts_with(name, "MPI_Test") || starts_with(name, "MPI_Request_get_status") ||
         name == "MPI_Iprobe" || name == "MPI_Improbe" || name == "MPI_Win_test" ||
         name == "MPI_Parrived";
}

/// A second base, for a listener whose `begin` and `end` also take spans of `Kind::mpi`.
class KP_API MpiListener {
 public:
  virtual ~MpiListener();
};

}  // namespace kp
