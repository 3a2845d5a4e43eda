// The least that a timing tool can do: read the cheapest clock in each of two calls.
#include <chrono>
#include <cstdint>

#include "base/system/cycle_counter.hpp"
#include "kp/api.hpp"

namespace {

const bool counts_cycles = kp::cycle_counter_is_steady();

std::uint64_t now() {
  if (counts_cycles) return kp::read_cycle_counter();
  return static_cast<std::uint64_t>(std::chrono::steady_clock::now().time_since_epoch().count());
}

}  // namespace

extern "C" KP_API void kokkosp_begin_parallel_for(const char*, std::uint32_t, std::uint64_t* id) {
  *id = now();
}

extern "C" KP_API void kokkosp_end_parallel_for(std::uint64_t id) {
  [[maybe_unused]] const volatile std::uint64_t duration = now() - id;
}
