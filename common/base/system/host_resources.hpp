// The cores and the pages of memory that the process has, on which advice about its threads and
// allocations depends.
#pragma once

#include <cstdint>

namespace kp {

/// On which any thread of the process may run, within its control group's quota of CPU time.
std::uint32_t usable_cores();

/// What OpenMP's next parallel region would get, or 0 if no runtime is loaded. Asking can start a
/// runtime, so call it only once the application has.
std::uint32_t openmp_threads();

/// The share of a block that is in physical memory, by that many evenly spaced pages. 1 if the
/// system does not say.
double resident_share(const void* block, std::uint64_t bytes, int pages);

/// Seconds for each byte. The defaults are typical of Linux with small pages.
struct FreshMemoryCost {
  double page_faults = 0.25e-9;
  double unmapping = 0.03e-9;
};

/// Maps, touches and unmaps 2 MiB a few times, which takes milliseconds.
FreshMemoryCost time_fresh_memory();

}  // namespace kp
