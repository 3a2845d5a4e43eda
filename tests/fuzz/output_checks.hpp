// What must hold of every output, whatever file it came from. A check that fails throws.
#pragma once

#include <string_view>

#include "cli/analysis/summary.hpp"
#include "model/kernel_table.hpp"

namespace kp::fuzz {

void require(bool holds, std::string_view what, std::string_view evidence = {});

/// UTF-8, with no control character but the ends of lines.
void check_printable(std::string_view text);

/// All that the timer, kp_reader and kp_json_writer write.
void check_timer_outputs(const KernelTable& table);

/// All that kp report, kp export, kp diff and kp scale write. `names` holds all text of their
/// input, since a label may well be `nan`.
void check_reports(const Summary& summary, const Summary& baseline, std::string_view names);

/// For `check_reports`.
std::string names_in(const KernelTable& table);

}  // namespace kp::fuzz
