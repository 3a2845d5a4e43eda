// The table that the kernel timer and kp_reader print. Scripts parse it: every space is frozen.
#pragma once

#include <string>

#include "model/kernel_table.hpp"

namespace kp {

enum class TimerLayout { reader, reader_fixed_width, end_of_run };

/// Rows appear in the order of `table`.
std::string to_timer_text(const KernelTable& table, TimerLayout layout, char delimiter = ' ');

}  // namespace kp
