// Reads what the tools wrote. Every exception's message names the file and the cause.
#pragma once

#include <filesystem>
#include <variant>
#include <vector>

#include "model/job_profile.hpp"

namespace kp {

using Input = std::variant<Profile, JobProfile, KernelTable>;

Input read_input_file(const std::filesystem::path& path);

/// With the longest time first. Leaves out the timer files of processes that a merged profile
/// before them holds.
KernelTable sum_of_input_files(const std::vector<std::filesystem::path>& paths);

}  // namespace kp
