// Reads what the tools wrote. Every exception's message names the file and the cause.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "cli/input/input_file.hpp"
#include "model/job_profile.hpp"

namespace kp {

using Input = std::variant<Profile, JobProfile, KernelTable>;

Input read_input_file(const std::filesystem::path& path);

/// A process in a merged profile may have left timer files too, which must not count it twice.
class MergedProcesses {
 public:
  void add(const std::filesystem::path& file, const JobProfile& job) {
    const std::filesystem::path folder = normalized_path(file).parent_path();
    for (const RankRow& row : job.ranks) processes_.insert(folder / row.source);
    if (job.ranks.size() < job.rank_count()) whole_folders_.insert(folder);
  }

  /// For `<host>-<pid>.dat`, `<host>-<pid>.json` or `<host>-<pid>-<rank>.json`.
  bool wrote(const std::filesystem::path& timer_file) const {
    if (processes_.empty()) return false;
    const std::filesystem::path folder = normalized_path(timer_file).parent_path();
    const std::string stem = timer_file.stem();
    return whole_folders_.count(folder) > 0 || processes_.count(folder / stem) > 0 ||
           processes_.count(folder / stem.substr(0, stem.rfind('-'))) > 0;
  }

 private:
  std::set<std::filesystem::path> processes_;
  std::set<std::filesystem::path> whole_folders_;
};

/// With the longest time first. Leaves out the timer files of processes that a merged profile
/// before them holds.
KernelTable sum_of_input_files(const std::vector<std::filesystem::path>& paths);

}  // namespace kp
