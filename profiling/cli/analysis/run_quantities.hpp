// The quantities of a whole run that `kp diff` compares. The text, the Markdown and the JSON all
// loop over this one list, so a new quantity needs only an entry in it.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cli/analysis/comparison.hpp"

namespace kp {

enum class Noise : std::uint8_t {
  none,            ///< It is counted.
  of_measurement,  ///< Up to 5% is noise, and so is `least_change`.
  of_time,         ///< The same, and repeats allow for a busy machine.
};

struct RunQuantity {
  std::string id;  ///< For scripts.
  std::string name;
  Topic topic;
  Unit unit;
  /// Nothing if the run lacks it. The diff then leaves it out.
  std::function<std::optional<double>(const Summary&)> value_in;
  std::optional<double> gate{};
  Noise noise = Noise::none;
  double least_change = 0;
};

/// In order of their topics.
std::vector<RunQuantity> run_quantities(const Summary& before, const Summary& after,
                                        const Gates& gates);

}  // namespace kp
