// What timing a GPU's kernels costs, and how right the times are. docs/performance.md has the use.
#include <algorithm>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <regex>
#include <stdexcept>
#include <string>
#include <vector>

#include "formats/dat.hpp"
#include "formats/profile_json.hpp"
#include "support/sandbox.hpp"

namespace kp::test {
namespace {

struct Contender {
  std::string name;
  Environment environment;
};

struct Workload {
  std::string name;
  std::vector<std::string> command;
  std::string time_pattern = "microseconds per step: ([0-9.]+)";
  std::size_t rounds = 5;
};

struct Result {
  double time = 0;
  Timing reported;  ///< What the tool says of the kernel `measured`.
};

Result run_once(const Workload& workload, const Contender& contender) {
  const Sandbox folder;
  const Outcome outcome = folder.run(workload.command, contender.environment);
  std::smatch time;
  if (outcome.status != 0 ||
      !std::regex_search(outcome.out, time, std::regex(workload.time_pattern)))
    throw std::runtime_error(workload.name + " gave no time:\n" + outcome.out + outcome.err);
  std::fputs(outcome.err.c_str(), stderr);

  KernelTable table;
  if (!folder.files(".dat").empty()) table = from_dat(folder.read(".dat"));
  if (!folder.files(".kp.json").empty())
    table = flatten(from_profile_json(folder.read(".kp.json")).value());
  Result result{std::stod(time[1]), {}};
  for (const KernelRow& row : table.rows) {
    if (row.label == "measured") result.reported = row.timing;
  }
  return result;
}

/// The contenders take turns, so that a slow spell of the machine hits all alike.
void compare(const Workload& workload, const std::vector<Contender>& contenders) {
  const std::size_t rounds = workload.rounds;
  std::vector<std::vector<Result>> results(contenders.size());
  for (std::size_t round = 0; round < rounds; ++round) {
    for (std::size_t index = 0; index < contenders.size(); ++index)
      results[index].push_back(run_once(workload, contenders[index]));
  }
  for (std::vector<Result>& runs : results)
    std::sort(runs.begin(), runs.end(), [](auto& a, auto& b) { return a.time < b.time; });

  std::printf("\n%s (median of %zu runs)\n", workload.name.c_str(), rounds);
  for (std::size_t index = 0; index < contenders.size(); ++index) {
    const Result& median = results[index][rounds / 2];
    std::printf("  %-24s %10.4f %+7.1f%%  (%.4g to %.4g)", contenders[index].name.c_str(),
                median.time, 100 * (median.time / results.front()[rounds / 2].time - 1),
                results[index].front().time, results[index].back().time);
    if (const auto calls = static_cast<double>(median.reported.calls); calls > 0)
      std::printf("   reports %.0f calls of %.2f us", calls, median.reported.seconds / calls * 1e6);
    std::putchar('\n');
  }
  std::fflush(stdout);
}

void run(const std::vector<std::string>& words) {
  const auto separator = std::find(words.begin(), words.end(), "--");
  std::vector<Contender> contenders{{"no tool", {}}};
  for (auto peer = words.begin(); peer != separator; ++peer) {
    const std::filesystem::path library = std::filesystem::absolute(*peer);
    if (!std::filesystem::is_regular_file(library))
      throw std::runtime_error("there is no library " + *peer);
    contenders.push_back({"peer " + library.filename().string(), {{"KOKKOS_TOOLS_LIBS", library}}});
  }
  contenders.push_back({"timer, fenced", {{"KOKKOS_TOOLS_LIBS", tool("kernel_timer")}}});
  contenders.push_back(
      {"timer, no fences",
       {{"KOKKOS_TOOLS_LIBS", tool("kernel_timer")}, {"KOKKOS_TOOLS_GLOBALFENCES", "0"}}});
  contenders.push_back({"profile", {{"KOKKOS_TOOLS_LIBS", tool("profile")}}});

  if (separator != words.end()) {
    if (words.end() - separator < 3) throw std::runtime_error("-- takes a pattern and a command");
    return compare({separator[2], {separator + 2, words.end()}, separator[1], 15}, contenders);
  }
  const std::string app = KP_GPU_WORKLOADS;
  for (const Workload& workload :
       {Workload{"5000 kernels of 10 us, us a launch", {app, "5000", "spin", "10000", "1"}},
        {"1000 kernels of 100 us, us a launch", {app, "1000", "spin", "100000", "1"}},
        {"1000 times 100 us on each of 4 streams, us a round",
         {app, "1000", "spin", "100000", "4"}},
        {"20000 axpy on 2^20 doubles, us a launch", {app, "20000", "axpy"}}}) {
    compare(workload, contenders);
  }
}

}  // namespace
}  // namespace kp::test

int main(int argc, char** argv) {
  try {
    kp::test::run({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr,
                 "%s\nusage: kp_gpu_timing [peer library...] [-- time-pattern command...]\n",
                 error.what());
    return 1;
  }
}
