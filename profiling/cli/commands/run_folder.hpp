#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "cli/commands/launch.hpp"

namespace kp::cli {

/// A folder that holds one run. The ranks of a job agree on it, and on which of them reports,
/// through the file system alone: each step is one atomic operation, and no rank needs another to
/// be running.
///
/// A job claims a folder by making `.kp-run/<job>` in it, and each rank then takes its seat there.
class RunFolder {
 public:
  /// Takes `wanted` if no run has used it, or else the first free `kp-run-N` inside it. With no
  /// `wanted`, takes the first free `kp-run-N` here. Throws if it cannot.
  RunFolder(const std::filesystem::path& wanted, Launch launch);

  const std::filesystem::path& path() const { return path_; }

  /// Where the core is to mark that a tool started.
  std::filesystem::path mark() const;

  /// For a costly `question` that all ranks have. The rank that claimed the folder calls
  /// `work_out`, and the others wait a little for its answer. They call it too if their question
  /// differs, or no answer comes. An answer is one word. A rank can ask only once.
  std::string share_answer(const std::string& question,
                           const std::function<std::string()>& work_out) const;

  /// Why a file of a profile's size cannot be written here, if it cannot.
  std::error_code try_writing() const;

  /// Says that this rank's program has ended. True on one rank only: the last, once all have ended.
  bool leave() const;

  /// For that rank. Clears the claim's files away, and the folder too if it was our idea and is
  /// empty. Returns whether the run left any file.
  bool close() const;

 private:
  std::filesystem::path job_folder() const;
  bool take(const std::filesystem::path& folder);

  Launch launch_;
  std::filesystem::path path_;
  bool is_numbered_ = false;
  bool made_claim_ = false;
};

}  // namespace kp::cli
