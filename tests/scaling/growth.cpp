#include "scaling/growth.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <fstream>

#include "base/text/strings.hpp"

namespace kp::test {
namespace {

/// Half as much again leaves room for sorting, and for containers that grow in steps. One more
/// power would give four times as much.
double greatest_ratio(Growth allowed) {
  return 1.5 * std::pow(larger_job_factor, static_cast<int>(allowed));
}

/// Returns its stderr.
std::string run_to_success(const Sandbox& folder, const std::vector<std::string>& command,
                           const Environment& environment) {
  const Outcome outcome = folder.run(command, environment);
  if (outcome.status != 0 || contains(outcome.err, "switched off") ||
      contains(outcome.err, "connector cannot start"))
    throw std::runtime_error("status " + std::to_string(outcome.status) + ": " + outcome.err);
  return outcome.err;
}

struct Instructions {
  std::map<std::string, double> by_function;
  double total = 0;
};

Instructions count_instructions(const ScaledRun& run, unsigned size) {
  const Sandbox folder;
  std::vector<std::string> command = run.command(size);
  // In runs this short, most of the time goes into translating. The `--vex` options shorten that.
  command.insert(command.begin(), {KP_VALGRIND, "--tool=cachegrind", "--cache-sim=no", "--vgdb=no",
                                   "--vex-iropt-unroll-thresh=0", "--vex-guest-chase=no",
                                   "--cachegrind-out-file=" + folder.path("counts")});
  run_to_success(folder, command, run.environment);

  // After each `fn=NAME` come lines of `SOURCE_LINE COUNT`.
  Instructions instructions;
  std::ifstream counts(folder.path("counts"));
  std::string function;
  for (std::string line; std::getline(counts, line);) {
    if (starts_with(line, "fn=")) function = line.substr(3);
    if (line.empty() || line.front() < '0' || line.front() > '9') continue;
    const double count = std::stod(line.substr(line.find(' ')));
    instructions.by_function[function] += count;
    instructions.total += count;
  }
  return instructions;
}

double peak_heap_bytes(const ScaledRun& run, unsigned size) {
  Environment environment = run.environment;
  environment["LD_PRELOAD"] = test_tool("heap_counter");
  const std::string summary = run_to_success(Sandbox(), run.command(size), environment);
  const std::string heading = "heap peak: ";
  const std::size_t place = summary.rfind(heading);
  if (place == std::string::npos) throw std::runtime_error("no heap peak in: " + summary);
  return std::stod(summary.substr(place + heading.size()));
}

}  // namespace

void expect_work_in_proportion(const ScaledRun& run) {
  Instructions small = count_instructions(run, run.size);
  const Instructions large = count_instructions(run, larger_job_factor * run.size);
  ASSERT_GT(large.total, 1.1 * small.total) << "the job is too small to show beside the start-up";
  // Some work depends on the clock, such as the writing of buffers and the thinning of timelines.
  const double noise = 0.005 * (large.total - small.total);
  for (const auto& [function, count] : large.by_function) {
    // The clock paces these, to a share of the time, and Valgrind makes that time arbitrary.
    if (contains(function, "Slice") || contains(function, "Accountant")) continue;
    const double before = small.by_function[function];
    EXPECT_LE(count, greatest_ratio(run.allowed) * before + noise)
        << function << " went from " << before << " to " << count << " instructions, of "
        << large.total;
  }
}

void expect_memory_in_proportion(const ScaledRun& run) {
  constexpr double buffer_bytes = 128 << 10U;  // Which a small job may not need yet.
  const double fixed = peak_heap_bytes(run, 0);
  const double small = std::max(0.0, peak_heap_bytes(run, run.size) - fixed);
  const double large = peak_heap_bytes(run, larger_job_factor * run.size) - fixed;
  EXPECT_LE(large, greatest_ratio(run.allowed) * small + buffer_bytes)
      << "the heap went from " << small << " to " << large << " bytes";
}

}  // namespace kp::test
