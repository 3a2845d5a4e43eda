// Under `mpirun kp run`, thousands of kp processes must agree on one folder and on who prints the
// report. They cannot use MPI, which is the application's, and none may wait for another, which
// may start late or be killed. So they use the file system, one atomic operation at a time:
//
//   .kp-run/<job>/                 the claim: one job's `rename` of a temporary folder wins
//   .kp-run/<job>/rank-<n>/        a rank has joined; a later job with the same name cannot
//   .kp-run/<job>/answer           see `share_answer`
//   .kp-run/<job>/loaded/          the marks of base/run_mark.hpp
//   .kp-run/<job>/ended-<n>-<m>/   see `leave`
//   .kp-run/closed/                replaces all that once the job has ended
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "base/run_mark.hpp"

namespace kp::cli {

/// This process's place in its job, if a launcher such as mpirun started it.
struct Launch {
  int rank = 0;
  int ranks = 1;    ///< 0 if the launcher does not say.
  std::string job;  ///< The same on all the job's ranks, and usable as a file name.

  bool is_alone() const { return ranks == 1; }

  static Launch of_this_process();
};

/// The output folder of one run.
class RunFolder {
 public:
  /// Takes `wanted` if no run has used it, or else the first free `kp-run-N` inside it. With no
  /// `wanted`, takes the first free `kp-run-N` here. Throws if it cannot.
  RunFolder(const std::filesystem::path& wanted, Launch launch);

  const std::filesystem::path& path() const { return path_; }

  /// Where each process that loads the tools leaves its mark.
  std::filesystem::path marks_folder() const;

  /// Keeps thousands of ranks from each doing the same costly work. The rank that claimed the
  /// folder calls `work_out`, and the others wait a little for its answer. They call it too if
  /// their `question` differs, or no answer comes. An answer has no blanks. A rank can ask only
  /// once.
  std::string share_answer(const std::string& question,
                           const std::function<std::string()>& work_out) const;

  /// Why a file of a profile's size cannot be written here, if it cannot.
  std::error_code try_writing() const;

  /// Says that this rank's program has ended. True on one rank only: the last, once all have ended.
  bool leave() const;

  /// For the last rank. Removes the claim's files, and the folder too if kp named it and it is
  /// empty. Returns whether the run left any file.
  bool close() const;

  /// For a command that ran Kokkos programs one after another: moves each run's files to a
  /// subfolder `part-N`. Returns the subfolders, earliest first, or none if there is one run.
  std::vector<std::filesystem::path> split_runs(const std::vector<RunMark>& marks) const;

 private:
  std::filesystem::path job_folder() const;
  bool take(const std::filesystem::path& folder);

  Launch launch_;
  std::filesystem::path path_;
  bool is_numbered_ = false;
  bool made_claim_ = false;
};

}  // namespace kp::cli
