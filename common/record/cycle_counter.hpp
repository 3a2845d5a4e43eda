// All that depends on the processor.
#pragma once

#include <cstdint>
#include <fstream>
#include <string>

namespace kp {

#if defined(__x86_64__)

inline std::uint64_t read_cycle_counter() { return __builtin_ia32_rdtsc(); }

/// Linux keeps time by the counter only if its rate is constant and all cores agree on it.
inline bool cycle_counter_is_steady() {
  std::string source;
  std::ifstream("/sys/devices/system/clocksource/clocksource0/current_clocksource") >> source;
  return source == "tsc";
}

#else

inline std::uint64_t read_cycle_counter() { return 0; }
inline bool cycle_counter_is_steady() { return false; }

#endif

}  // namespace kp
