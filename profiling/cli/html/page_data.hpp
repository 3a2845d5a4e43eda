#pragma once

#include <string>
#include <vector>

#include "cli/analysis/findings.hpp"
#include "cli/analysis/summary.hpp"

namespace kp {

/// The JSON from which the page draws itself. page/data.js gives its types.
std::string page_data(const Summary& summary, const std::vector<Finding>& findings);

}  // namespace kp
