// How the time of MPI calls gets into the record. The profile intercepts them, and the core keeps
// each as a span of the calling thread.
#pragma once

#include <atomic>
#include <cstdint>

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

/// A second base, for a listener whose `begin` and `end` also take spans of `Kind::mpi`.
class KP_API MpiListener {
 public:
  virtual ~MpiListener();
};

}  // namespace kp
