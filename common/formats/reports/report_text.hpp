#pragma once

#include <string>
#include <vector>

#include "formats/reports/report_view.hpp"
#include "formats/reports/text_page.hpp"
#include "model/analysis/findings.hpp"

namespace kp {

std::string to_report_text(const Summary& summary, const std::vector<Finding>& findings,
                           const ReportView& view, const TextStyle& style);

}  // namespace kp
