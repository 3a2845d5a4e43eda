// All that depends on the processor.
#pragma once

#include <cstdint>
#include <fstream>
#include <string>

namespace kp {

/// Linux keeps time by the processor's counter only if its rate is constant and all cores agree on
/// it. Empty on other systems.
inline std::string kernel_clock_source() {
  std::string source;
  std::ifstream("/sys/devices/system/clocksource/clocksource0/current_clocksource") >> source;
  return source;
}

#if defined(__x86_64__)

inline std::uint64_t read_cycle_counter() { return __builtin_ia32_rdtsc(); }

inline bool cycle_counter_is_steady() { return kernel_clock_source() == "tsc"; }

#elif defined(__aarch64__)

/// Without the barrier the processor may read the counter ahead of the work before it.
inline std::uint64_t read_cycle_counter() {
  std::uint64_t count = 0;
  asm volatile("isb; mrs %0, cntvct_el0" : "=r"(count));
  return count;
}

/// Linux hides a counter with a known erratum behind a trap, which is slow but still right.
inline bool cycle_counter_is_steady() { return kernel_clock_source() == "arch_sys_counter"; }

#else

inline std::uint64_t read_cycle_counter() { return 0; }
inline bool cycle_counter_is_steady() { return false; }

#endif

}  // namespace kp
