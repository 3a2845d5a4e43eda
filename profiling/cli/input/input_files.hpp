// Finds and reads what the tools wrote. Every exception's message names the file and the cause.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "model/job_profile.hpp"

namespace kp {

/// Which file to read if a process left both a profile and a timer file.
enum class Prefer { profile, timer_file };

/// Whether a file's name and first bytes are those of a profile or of a timer file.
bool is_input_file(const std::filesystem::path& path);

/// The input files in the folder but not in its subfolders, sorted. There may be none.
std::vector<std::filesystem::path> input_files_in(const std::filesystem::path& folder);

/// One file for each process, and profiles first. Throws if a folder holds no input file.
std::vector<std::filesystem::path> find_input_files(const std::vector<std::string>& paths,
                                                    Prefer prefer);

using Input = std::variant<Profile, JobProfile, KernelTable>;

Input read_input_file(const std::filesystem::path& path);

/// A process in a merged profile may have left timer files too, which must not count it twice.
class MergedProcesses {
 public:
  void add(const std::filesystem::path& file, const JobProfile& job);
  /// For `<host>-<pid>.dat`, `<host>-<pid>.json` or `<host>-<pid>-<rank>.json`.
  bool wrote(const std::filesystem::path& timer_file) const;

 private:
  std::set<std::filesystem::path> processes_;
  std::set<std::filesystem::path> whole_folders_;
};

struct InputSum {
  KernelTable table;
  bool has_gpu_estimates = false;  ///< For which upstream's layouts have no mark.
};

/// With the longest time first. Leaves out the timer files of processes that a merged profile
/// before them holds.
InputSum sum_of_input_files(const std::vector<std::filesystem::path>& paths);

}  // namespace kp
