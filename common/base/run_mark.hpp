// How `kp run` learns which processes loaded the tools, even tools that write no file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "kp/api.hpp"

namespace kp {

/// Not a user's setting: `kp run` names a folder here, in which each process leaves its mark.
constexpr const char* run_mark_variable = "KP_RUN_MARK";

struct RunMark {
  std::int64_t started_us = 0;
  int rank = 0;
  int job_ranks = 0;
  std::size_t job = 0;  ///< A hash of `launcher_job`.
  std::string process;  ///< `<host>-<pid>`
};

/// Does nothing outside `kp run`.
void leave_run_mark();
/// For a process whose name turned out to be taken.
void rename_run_mark(const std::string& old_process_name);

/// Earliest first.
KP_API std::vector<RunMark> run_marks_in(const std::filesystem::path& folder);

}  // namespace kp
