#pragma once

#include <string>
#include <vector>

#include "cli/analysis/findings.hpp"

namespace kp {

/// Every row, under the keys that docs/kp.md lists.
std::string to_report_json(const Summary& summary, const std::vector<Finding>& findings);

/// The same document for the HTML page: on one line and without `interrupted`. JSON cannot hold
/// bytes that are not UTF-8, which the page shows as `\xff`, so its strings are made `printable`.
std::string to_page_json(const Summary& summary, const std::vector<Finding>& findings);

}  // namespace kp
