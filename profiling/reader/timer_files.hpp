#pragma once

#include <string>
#include <vector>

#include "model/kernel_table.hpp"

namespace kp {

/// The sum of the kernel timer's files, longest time first. A path may be a folder, of which the
/// timer's files count. A process that left several formats counts once. Throws an exception whose
/// message names the file and the cause.
KernelTable read_timer_files(const std::vector<std::string>& paths);

}  // namespace kp
