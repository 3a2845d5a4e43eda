#pragma once

#include <string>
#include <vector>

#include "cli/analysis/findings.hpp"

namespace kp {

/// Every row, under the keys that docs/kp.md lists.
std::string to_report_json(const Summary& summary, const std::vector<Finding>& findings);

}  // namespace kp
