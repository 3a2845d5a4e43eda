#include "cli/commands/split_runs.hpp"

#include <map>
#include <tuple>

namespace kp::cli {
namespace {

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

std::vector<std::filesystem::path> split_runs(const std::filesystem::path& folder,
                                              const std::vector<RunMark>& marks) {
  const std::map<std::string, std::size_t> runs = run_of_each_process(marks);
  std::map<std::size_t, std::vector<std::string>> files_by_run;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    for (std::size_t end = 0; (end = name.find_first_of(".-", end + 1)) != std::string::npos;) {
      const auto owner = runs.find(name.substr(0, end));
      if (owner == runs.end()) continue;
      files_by_run[owner->second].push_back(name);
      break;
    }
  }
  if (files_by_run.size() < 2) return {};

  std::vector<std::filesystem::path> parts;
  int number = 0;
  for (const auto& [run, names] : files_by_run) {
    std::filesystem::path part;
    do {
      part = folder / ("part-" + std::to_string(++number));
    } while (std::filesystem::exists(part) || !std::filesystem::create_directory(part));
    for (const std::string& name : names) std::filesystem::rename(folder / name, part / name);
    parts.push_back(part);
  }
  return parts;
}

}  // namespace kp::cli
