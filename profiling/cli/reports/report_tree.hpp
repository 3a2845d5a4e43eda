#pragma once

#include "cli/analysis/summary.hpp"
#include "cli/reports/report_view.hpp"
#include "cli/reports/text_page.hpp"

namespace kp {

/// Adds the call tree: the calls that take a real share of the run, or all, or those that match
/// and their callers.
void add_call_tree(TextPage& page, const Summary& summary, const ReportView& view);

}  // namespace kp
