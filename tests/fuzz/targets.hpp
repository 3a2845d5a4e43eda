// A fuzz target gives any bytes to one reader, and what that accepts to all that consumes it.
#pragma once

#include <array>
#include <string_view>

namespace kp::fuzz {

/// Each returns whether the reader accepted the bytes, and throws if something does not hold.
bool fuzz_dat(std::string_view bytes);
bool fuzz_timer_json(std::string_view bytes);
bool fuzz_profile(std::string_view bytes);
bool fuzz_tuning_cache(std::string_view bytes);
bool fuzz_patterns(std::string_view bytes);

struct Target {
  std::string_view name;
  bool (*run)(std::string_view bytes);
};

constexpr std::array<Target, 5> targets{{{"dat", fuzz_dat},
                                         {"timer-json", fuzz_timer_json},
                                         {"profile", fuzz_profile},
                                         {"tuning-cache", fuzz_tuning_cache},
                                         {"patterns", fuzz_patterns}}};

}  // namespace kp::fuzz
