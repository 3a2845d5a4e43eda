// kp_gate TRIALS FOLDER: how often does `kp diff --fail-above 10%` err on this machine?
// docs/comparing.md has the method and the results. The runs stay in FOLDER, and those that are
// there already are only judged anew, so a change to the rule can be tried on the same noise.
#include <cstdio>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>

#include "base/text/strings.hpp"
#include "support/sandbox.hpp"

namespace kp::test {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

std::string kp_output(std::vector<std::string> words) {
  words.insert(words.begin(), program("kp"));
  const Outcome outcome = Sandbox().run(words, {{"KOKKOS_TOOLS_SOURCE_LINES", "off"}});
  if (outcome.status > 1) throw std::runtime_error("kp failed:\n" + outcome.err);
  return outcome.out;
}

void record(const fs::path& folder, bool is_slower) {
  if (fs::exists(folder)) return;
  std::vector<std::string> words{"run", "--repeat", "5", "-o", folder, "--", KP_GATE_WORKLOAD};
  if (is_slower) words.emplace_back("slower");
  kp_output(words);
}

Json gated_diff(const fs::path& before, const fs::path& after) {
  return Json::parse(kp_output({"diff", "--json", "--fail-above", "10%", before, after}));
}

/// Of the trials, by what was counted.
using Counts = std::map<std::string, int>;

void count(const fs::path& trial, const fs::path& repeat, Counts& counts) {
  const Json same = gated_diff(trial / "old" / repeat, trial / "same" / repeat);
  for (const std::string note : same["notes"])
    counts["identical sides, of which one was busy"] +=
        starts_with(note, "The machine was busy") ? 1 : 0;
  counts["false alarms"] += same["passed"] == true ? 0 : 1;
  const Json swapped = gated_diff(trial / "same" / repeat, trial / "old" / repeat);
  counts["false alarms, with the sides swapped"] += swapped["passed"] == true ? 0 : 1;
  const Json slower = gated_diff(trial / "same" / repeat, trial / "slower" / repeat);
  counts["the run time: caught"] += slower["overall"][0]["fails"] == true ? 1 : 0;
  for (const Json& span : slower["spans"]) {
    const std::string name = span["name"];
    if (starts_with(name, "Kokkos::")) continue;
    counts[name + ": caught"] += span["fails"] == true ? 1 : 0;
    counts[name + ": missed, but named as undecided"] += span["undecided"] == true ? 1 : 0;
  }
}

void run(long long trials, const fs::path& folder) {
  Counts with_repeats;
  Counts with_one_run;
  for (long long number = 1; number <= trials; ++number) {
    const fs::path trial = folder / ("trial-" + std::to_string(number));
    record(trial / "old", false);
    record(trial / "same", false);
    record(trial / "slower", true);
    count(trial, ".", with_repeats);
    count(trial, "repeat-1", with_one_run);
  }
  std::printf("Of %-4lld trials %30s %10s %10s\n", trials, "", "5 repeats", "1 run");
  for (const auto& [what, times] : with_repeats)
    std::printf("%-45s %10d %10d\n", what.c_str(), times, with_one_run[what]);
}

}  // namespace
}  // namespace kp::test

int main(int argc, char** argv) {
  try {
    const long long trials = argc == 3 ? kp::parse_integer(argv[1]).value_or(0) : 0;
    if (trials < 1) throw std::runtime_error("use kp_gate TRIALS FOLDER");
    kp::test::run(trials, std::filesystem::absolute(argv[2]));
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "kp_gate: %s\n", error.what());
    return 2;
  }
}
