#include "kp/split_runs.hpp"

#include <algorithm>
#include <map>

#include "formats/profile_json.hpp"
#include "model/strings.hpp"
#include "reader/input_files.hpp"

namespace kp::cli {
namespace {

struct Process {
  std::string name;  ///< `<host>-<pid>`
  double started = 0;
  int rank = 0;
  int job_ranks = 0;
};

std::vector<Process> processes_in(const std::filesystem::path& folder) {
  std::vector<Process> processes;
  for (const std::filesystem::path& file : input_files_in(folder)) {
    if (!ends_with(file.native(), profile_extension)) continue;
    const RunInfo run = std::get<Profile>(read_input_file(file)).run;
    processes.push_back({file.stem().stem(), run.started, run.rank, run.job_ranks});
  }
  std::stable_sort(processes.begin(), processes.end(),
                   [](const Process& a, const Process& b) { return a.started < b.started; });
  return processes;
}

}  // namespace

std::vector<std::filesystem::path> split_runs(const std::filesystem::path& folder) {
  // Among jobs of one size, the nth process to have had a rank belongs to the nth job.
  std::map<std::pair<int, int>, int> times_seen;
  std::map<std::pair<int, int>, std::size_t> part_of_job;
  std::map<std::string, std::size_t> part_of_process;
  for (const Process& process : processes_in(folder)) {
    const std::pair job{process.job_ranks, times_seen[{process.job_ranks, process.rank}]++};
    part_of_process[process.name] = part_of_job.try_emplace(job, part_of_job.size()).first->second;
  }
  if (part_of_job.size() < 2) return {};

  std::vector<std::filesystem::path> parts;
  for (int number = 1; parts.size() < part_of_job.size(); ++number) {
    const std::filesystem::path part = folder / ("part-" + std::to_string(number));
    if (!std::filesystem::exists(part) && std::filesystem::create_directory(part)) {
      parts.push_back(part);
    }
  }
  const std::vector<std::filesystem::path> files(std::filesystem::directory_iterator(folder), {});
  for (const std::filesystem::path& file : files) {
    const std::string name = file.filename();
    for (std::size_t end = 0; (end = name.find_first_of(".-", end + 1)) != std::string::npos;) {
      const auto owner = part_of_process.find(name.substr(0, end));
      if (owner == part_of_process.end()) continue;
      std::filesystem::rename(file, parts[owner->second] / name);
      break;
    }
  }
  return parts;
}

}  // namespace kp::cli
