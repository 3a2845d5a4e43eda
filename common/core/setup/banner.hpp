#pragma once

#include <string>
#include <string_view>

#include "kp/events.hpp"

namespace kp {

/// The line with which most of upstream's tools greet.
inline std::string greeting(std::string_view title, const Startup& startup) {
  return "KokkosP: " + std::string(title) + " (sequence is " + std::to_string(startup.position) +
         ", version: " + std::to_string(startup.interface_version) + ")\n";
}

}  // namespace kp
