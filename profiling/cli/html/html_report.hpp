// The page of `kp report --html`, as docs/html-report.md describes it.
#pragma once

#include <string>
#include <vector>

#include "cli/analysis/findings.hpp"
#include "cli/analysis/summary.hpp"

namespace kp {

/// One self-contained page in UTF-8, which makes no request. Labels may hold any bytes.
std::string to_html(const Summary& summary, const std::vector<Finding>& findings);

}  // namespace kp
