#include "kp/run_folder.hpp"

#include <algorithm>
#include <array>

#include "kp/output.hpp"
#include "text/strings.hpp"

namespace kp::cli {
namespace {

constexpr const char* claim_name = ".kp-run";
constexpr const char* closed_name = "closed";

template <class Test>
bool holds(const std::filesystem::path& folder, Test test) {
  return std::any_of(std::filesystem::directory_iterator(folder), {},
                     [&](const std::filesystem::path& path) { return test(path.filename()); });
}

bool is_not_claim(const std::filesystem::path& name) {
  return !starts_with(name.native(), claim_name);
}

/// What a report would add to the run, or a tool might overwrite.
bool may_be_output(const std::filesystem::path& name) {
  constexpr std::array endings{".kp.json", ".trace.json", "noname.json",    ".dat",
                               ".pftrace", ".mem_events", ".memspace_usage"};
  const std::string stem = name.stem();
  const bool is_numbered_json =
      name.extension() == ".json" && stem.back() >= '0' && stem.back() <= '9';
  return name == "part-1" || is_numbered_json ||
         std::any_of(endings.begin(), endings.end(),
                     [&](const char* ending) { return ends_with(name.native(), ending); });
}

}  // namespace

RunFolder::RunFolder(const std::filesystem::path& wanted, Launch launch)
    : launch_(std::move(launch)) {
  try {
    if (!wanted.empty() && take(wanted)) return;
    is_numbered_ = true;
    for (int number = 1;; ++number) {
      const std::filesystem::path folder = wanted / ("kp-run-" + std::to_string(number));
      const auto entry = std::filesystem::symlink_status(folder);
      if ((!std::filesystem::exists(entry) || std::filesystem::is_directory(entry)) &&
          take(folder)) {
        return;
      }
    }
  } catch (const std::filesystem::filesystem_error& error) {
    throw std::runtime_error("cannot write to the folder " + path_.string() + ": " +
                             error.code().message() + " (-o DIR picks another)");
  }
}

std::filesystem::path RunFolder::job_folder() const { return path_ / claim_name / launch_.job; }

bool RunFolder::take(const std::filesystem::path& folder) {
  path_ = folder;
  std::filesystem::create_directories(folder);
  // Files from faster ranks of our own job do no harm: their claim was there before them.
  const bool is_closed = std::filesystem::exists(folder / claim_name / closed_name);
  if (!std::filesystem::exists(job_folder()) &&
      !holds(folder, is_numbered_ ? is_not_claim : may_be_output)) {
    // The user has deleted the last run's files, and missed the hidden claim.
    if (is_closed) std::filesystem::remove(folder / claim_name / closed_name);
    const std::filesystem::path draft =
        folder / (claim_name + ('.' + process_name()) + '.' + std::to_string(launch_.rank));
    std::filesystem::create_directories(draft / launch_.job);
    std::error_code lost;  // A folder cannot replace one that is not empty, so one claim wins.
    std::filesystem::rename(draft, folder / claim_name, lost);
    std::filesystem::remove_all(draft);
    if (lost && lost != std::errc::directory_not_empty && lost != std::errc::file_exists) {
      throw std::filesystem::filesystem_error("", lost);
    }
  }
  // This fails in another job's folder. So it does in that of an earlier job with the same name,
  // which has closed it or still has this seat.
  std::error_code error;
  const bool seated = std::filesystem::create_directory(
      job_folder() / ("rank-" + std::to_string(launch_.rank)), error);
  const bool is_others = error == std::errc::no_such_file_or_directory ||
                         error == std::errc::not_a_directory ||
                         error == std::errc::permission_denied;
  if (error && !is_others) throw std::filesystem::filesystem_error("", error);
  return seated;
}

// Ranks meet in pairs, then pairs of pairs, and so on. The first to come to a meeting leaves, and
// the second goes on for both. So thousands of ranks need not each list thousands of files.
bool RunFolder::leave() const {
  for (long long size = 1; size < launch_.ranks; size *= 2) {
    const long long first = launch_.rank - launch_.rank % (2 * size);
    const std::string meeting = "ended-" + std::to_string(first) + '-' + std::to_string(size);
    const bool has_other_half = first + size < launch_.ranks;
    if (has_other_half && std::filesystem::create_directory(job_folder() / meeting)) return false;
  }
  return launch_.ranks > 0;
}

bool RunFolder::close() const {
  const bool has_files = holds(path_, is_not_claim);
  std::error_code ignored;
  // The claim stays, under no job's name, for a job that saw the folder empty a moment ago.
  if (has_files) std::filesystem::create_directory(path_ / claim_name / closed_name, ignored);
  std::filesystem::remove_all(has_files ? job_folder() : path_ / claim_name, ignored);
  if (!has_files && is_numbered_) std::filesystem::remove(path_, ignored);
  return has_files;
}

}  // namespace kp::cli
