#pragma once

#include <string>

#include "cli/analysis/comparison.hpp"
#include "cli/reports/text_page.hpp"

namespace kp {

/// Unless `all`, only the largest changes of each sort, and none that is noise.
std::string to_diff_text(const Comparison& comparison, bool all, const TextStyle& style);

}  // namespace kp
