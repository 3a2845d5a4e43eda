#include "cli/commands/run_folder.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <fstream>
#include <map>
#include <thread>
#include <tuple>

#include "base/rank.hpp"
#include "base/text/strings.hpp"
#include "cli/input/repeat_folders.hpp"
#include "kp/output.hpp"

namespace kp::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* claim_name = ".kp-run";
constexpr const char* closed_name = "closed";
constexpr const char* marks_name = "loaded";
constexpr const char* answer_name = "answer";

template <class Test>
bool has_file_named(const fs::path& folder, Test test) {
  return std::any_of(fs::directory_iterator(folder), {},
                     [&](const fs::path& path) { return test(path.filename()); });
}

bool is_not_claim(const fs::path& name) { return !starts_with(name.native(), claim_name); }

/// Whether a report would count this file into the new run, or a tool might overwrite it.
bool may_be_output(const fs::path& name) {
  constexpr std::array endings{".kp.json", ".trace.json", "noname.json",    ".dat",
                               ".pftrace", ".mem_events", ".memspace_usage"};
  const std::string stem = name.stem();
  const bool is_numbered_json =
      name.extension() == ".json" && stem.back() >= '0' && stem.back() <= '9';
  return name == "part-1" || is_repeat_name(name) || is_numbered_json ||
         std::any_of(endings.begin(), endings.end(),
                     [&](const char* ending) { return ends_with(name.native(), ending); });
}

/// Numbers the runs in the order in which they started.
std::map<std::string, std::size_t> run_of_each_process(const std::vector<RunMark>& marks) {
  // Some launchers give their jobs no id, and a job's ranks may each run several programs. So
  // within one id and size, the nth process to have had a rank belongs to the nth run.
  using JobAndNumber = std::tuple<std::size_t, int, int>;
  std::map<JobAndNumber, int> times_rank_seen;
  std::map<JobAndNumber, std::size_t> run_numbers;
  std::map<std::string, std::size_t> runs;
  for (const RunMark& mark : marks) {
    const int repeat = times_rank_seen[{mark.job, mark.job_ranks, mark.rank}]++;
    const JobAndNumber run{mark.job, mark.job_ranks, repeat};
    runs[mark.process] = run_numbers.try_emplace(run, run_numbers.size()).first->second;
  }
  return runs;
}

}  // namespace

Launch Launch::of_this_process() {
  Launch launch{launcher_rank(), has_launcher() ? launcher_ranks() : 1, ""};
  if (launch.rank >= launch.ranks) launch.ranks = 0;
  const std::string identity = launch.is_alone() ? process_name() : launcher_job();
  launch.job = "job-" + std::to_string(std::hash<std::string>()(identity)) + '-' +
               std::to_string(launch.ranks);
  return launch;
}

RunFolder::RunFolder(const fs::path& wanted, Launch launch) : launch_(std::move(launch)) {
  try {
    if (!wanted.empty() && take(wanted)) return;
    is_numbered_ = true;
    for (int number = 1;; ++number) {
      const fs::path folder = wanted / numbered_run_name(number);
      const auto entry = fs::symlink_status(folder);
      if ((!fs::exists(entry) || fs::is_directory(entry)) && take(folder)) return;
    }
  } catch (const fs::filesystem_error& error) {
    throw std::runtime_error("cannot write to the folder " + path_.string() + ": " +
                             error.code().message() + " (-o DIR picks another)");
  }
}

fs::path RunFolder::job_folder() const { return path_ / claim_name / launch_.job; }

fs::path RunFolder::marks_folder() const { return job_folder() / marks_name; }

bool RunFolder::take(const fs::path& folder) {
  path_ = folder;
  made_claim_ = false;
  fs::create_directories(folder);
  // Files from faster ranks of our own job do no harm: their claim was there before them.
  const bool is_closed = fs::exists(folder / claim_name / closed_name);
  if (!fs::exists(job_folder()) &&
      !has_file_named(folder, is_numbered_ ? is_not_claim : may_be_output)) {
    // The user has deleted the last run's files, and missed the hidden claim.
    if (is_closed) fs::remove(folder / claim_name / closed_name);
    const fs::path temporary =
        folder / (claim_name + ('.' + process_name()) + '.' + std::to_string(launch_.rank));
    fs::create_directories(temporary / launch_.job / marks_name);
    // NFS remembers for half a minute that a file is missing, but reads it afresh at each `open`.
    if (!launch_.is_alone()) std::ofstream(temporary / launch_.job / answer_name).close();
    std::error_code lost;  // A folder cannot replace one that is not empty, so one claim wins.
    fs::rename(temporary, folder / claim_name, lost);
    made_claim_ = !lost;
    fs::remove_all(temporary);
    if (lost && lost != std::errc::directory_not_empty && lost != std::errc::file_exists) {
      throw fs::filesystem_error("", lost);
    }
  }
  // Joining fails if another job has claimed the folder. It also fails if an earlier job with the
  // same name has closed the folder, or has already joined with this rank.
  std::error_code error;
  const bool has_joined =
      fs::create_directory(job_folder() / ("rank-" + std::to_string(launch_.rank)), error);
  const bool belongs_to_another_job = error == std::errc::no_such_file_or_directory ||
                                      error == std::errc::not_a_directory ||
                                      error == std::errc::permission_denied;
  if (error && !belongs_to_another_job) throw fs::filesystem_error("", error);
  return has_joined;
}

std::string RunFolder::share_answer(const std::string& question,
                                    const std::function<std::string()>& work_out) const {
  if (launch_.is_alone()) return work_out();
  const std::size_t asked = std::hash<std::string>()(question);
  if (made_claim_) {
    std::string answer = work_out();
    std::ofstream(job_folder() / answer_name) << asked << ' ' << answer << '\n';
    return answer;
  }
  // The pauses double, so that a rank looks nine times at most, and gives up after five seconds.
  constexpr std::chrono::milliseconds longest_pause(3000);
  for (std::chrono::milliseconds pause(20);; pause *= 2) {
    std::ifstream file(job_folder() / answer_name);
    std::size_t answered = 0;
    std::string answer;
    if (file >> answered >> answer && file.get() == '\n')
      return answered == asked ? answer : work_out();
    if (pause > longest_pause) return work_out();
    std::this_thread::sleep_for(pause);
  }
}

std::error_code RunFolder::try_writing() const {
  constexpr std::size_t bytes = std::size_t{1} << 20U;
  std::signal(SIGXFSZ, SIG_IGN);
  std::ofstream file(job_folder() / "trial");
  file << std::string(bytes, 'x');
  file.close();
  return {file ? 0 : errno, std::generic_category()};
}

// To find the last rank by listing the folder, thousands of ranks would each list thousands of
// files. Instead ranks meet in pairs, then pairs of pairs, as in a tree reduction. The first of a
// pair creates a folder and leaves; the second finds the folder, removes it and goes on for both.
bool RunFolder::leave() const {
  for (long long size = 1; size < launch_.ranks; size *= 2) {
    const long long first = launch_.rank - launch_.rank % (2 * size);
    if (first + size >= launch_.ranks) continue;  // There is no other half.
    const fs::path meeting =
        job_folder() / ("ended-" + std::to_string(first) + '-' + std::to_string(size));
    if (fs::create_directory(meeting)) return false;
    std::error_code ignored;
    fs::remove(meeting, ignored);
  }
  return launch_.ranks > 0;
}

bool RunFolder::close() const {
  const bool has_files = has_file_named(path_, is_not_claim);
  std::error_code ignored;
  // Another job may have seen the folder empty a moment ago, and be about to claim it. That fails
  // as long as `.kp-run` is not empty.
  if (has_files) fs::create_directory(path_ / claim_name / closed_name, ignored);
  fs::remove_all(has_files ? job_folder() : path_ / claim_name, ignored);
  if (!has_files && is_numbered_) fs::remove(path_, ignored);
  return has_files;
}

std::vector<fs::path> RunFolder::split_runs(const std::vector<RunMark>& marks) const {
  const std::map<std::string, std::size_t> runs = run_of_each_process(marks);
  std::map<std::size_t, std::vector<std::string>> files_by_run;
  for (const auto& entry : fs::directory_iterator(path_)) {
    const std::string name = entry.path().filename();
    for (std::size_t end = 0; (end = name.find_first_of(".-", end + 1)) != std::string::npos;) {
      const auto owner = runs.find(name.substr(0, end));
      if (owner == runs.end()) continue;
      files_by_run[owner->second].push_back(name);
      break;
    }
  }
  if (files_by_run.size() < 2) return {};

  std::vector<fs::path> parts;
  int number = 0;
  for (const auto& [run, names] : files_by_run) {
    fs::path part;
    do {
      part = path_ / ("part-" + std::to_string(++number));
    } while (fs::exists(part) || !fs::create_directory(part));
    for (const std::string& name : names) fs::rename(path_ / name, part / name);
    parts.push_back(part);
  }
  return parts;
}

}  // namespace kp::cli
