#pragma once

#include "cli/commands/commands.hpp"

namespace kp::cli {

/// Prints the terminal's report of `summary`, which was read from `options.paths`.
void show_report(const Summary& summary, const ReportOptions& options);

}  // namespace kp::cli
