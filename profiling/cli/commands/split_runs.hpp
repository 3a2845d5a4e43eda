#pragma once

#include <filesystem>
#include <vector>

#include "base/run_mark.hpp"

namespace kp::cli {

/// For a command that ran Kokkos programs one after another: moves each run's files to a folder
/// `part-N` of its own inside `folder`. Returns those, earliest first, or none if there is one run.
std::vector<std::filesystem::path> split_runs(const std::filesystem::path& folder,
                                              const std::vector<RunMark>& marks);

}  // namespace kp::cli
