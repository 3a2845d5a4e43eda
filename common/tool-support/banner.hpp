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

/// As upstream's connectors frame theirs.
inline std::string between_rules(const std::string& line) {
  const std::string rule = std::string(59, '-') + '\n';
  return rule + line + rule;
}

}  // namespace kp
