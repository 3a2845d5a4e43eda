// How the times of OpenMP's threads get into the record.
#pragma once

#include "kp/api.hpp"

namespace kp {

/// Of one parallel region, or of all that it stands for.
struct ThreadTimes {
  double parallel_seconds = 0;
  double mean_thread_seconds = 0;
  double slowest_thread_seconds = 0;
};

/// Adds them to the calling thread's innermost span, if that thread has raised any Kokkos event.
KP_API void add_thread_times(const ThreadTimes& times) noexcept;

}  // namespace kp
