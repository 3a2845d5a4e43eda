// What the reader of a comparison must know to trust it.
#pragma once

#include <string>
#include <vector>

#include "cli/analysis/comparison.hpp"

namespace kp {

/// Why the two may not be comparable, and then the warnings of each.
std::vector<std::string> comparison_warnings(const Repeats& before, const Repeats& after);

/// What the times of `comparison` rest on, and what they cannot tell.
std::vector<std::string> comparison_notes(const Comparison& comparison, const Repeats& before,
                                          const Repeats& after);

}  // namespace kp
