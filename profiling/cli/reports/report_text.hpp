#pragma once

#include <string>
#include <vector>

#include "cli/analysis/findings.hpp"
#include "cli/reports/report_view.hpp"
#include "cli/reports/text_page.hpp"

namespace kp {

std::string to_report_text(const Summary& summary, const std::vector<Finding>& findings,
                           const ReportView& view, const TextStyle& style);

}  // namespace kp
