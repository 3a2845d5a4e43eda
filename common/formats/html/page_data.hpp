#pragma once

#include <string>
#include <vector>

#include "model/analysis/findings.hpp"
#include "model/analysis/summary.hpp"

namespace kp {

/// The JSON from which the page draws itself. page/data.js gives its types.
std::string page_data(const Summary& summary, const std::vector<Finding>& findings);

}  // namespace kp
