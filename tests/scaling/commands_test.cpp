// Every command that reads a run, on runs that are doubled twice.
#include <gtest/gtest.h>

#include <algorithm>

#include "scaling/growth.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

constexpr unsigned run_size = 48;

enum class Ranks : std::uint8_t { one, many };

/// The profiles and timer files of a run of size 0, `run_size`, and the larger job's size.
class RecordedRuns {
 public:
  /// Valgrind takes a second to start, so the dimensions grow together. Rank 0 is large in those
  /// that are named. Other ranks are small, and there is one for every two units of size.
  RecordedRuns(const Lines& dimensions, Ranks ranks) {
    for (const unsigned size : {0U, run_size, larger_job_factor * run_size}) {
      record(size, 0, size, dimensions);
      for (unsigned rank = 1; ranks == Ranks::many && rank <= size / 2; ++rank)
        record(size, rank, rank, {"rank"});
    }
  }

  /// In `line`, `RUN` stands for the run's folder.
  void expect_cost_in_proportion(const std::string& line, Growth allowed = Growth::linear) const {
    SCOPED_TRACE(line);
    const auto command = [&](unsigned size) {
      Lines words = words_of(line);
      words.front() = program(words.front());
      std::replace(words.begin(), words.end(), std::string("RUN"), folder_of(size));
      return words;
    };
    expect_work_in_proportion({command, {}, run_size, allowed});
    expect_memory_in_proportion({command, {}, run_size, allowed});
  }

 private:
  std::string folder_of(unsigned size) const { return runs_.path(std::to_string(size)); }

  void record(unsigned size, unsigned rank, unsigned job_size, Lines job) const {
    job.insert(job.begin(), {KP_SCALING_JOB, std::to_string(job_size)});
    const Outcome outcome =
        runs_.run(job, {{"KOKKOS_TOOLS_LIBS", tools({"profile", "kernel_timer"})},
                        {"KOKKOS_TOOLS_DEVICE_TIMING", "off"},
                        // Reading the C library's debug information would take most of the test.
                        {"KOKKOS_TOOLS_HOST_SAMPLES", "off"},
                        {"KOKKOS_TOOLS_SOURCE_LINES", "off"},
                        {"KOKKOS_TOOLS_OUTPUT_DIR", folder_of(size)},
                        {"OMPI_COMM_WORLD_RANK", std::to_string(rank)}});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
  }

  Sandbox runs_;
};

TEST(ScalingOfCommands, TablesAreLinearInEveryDimension) {
  const RecordedRuns runs({"labels", "paths", "nested_labels", "sections", "views", "depth"},
                          Ranks::many);
  for (const char* line :
       {"kp report RUN", "kp report --all --match . RUN", "kp report --json RUN",
        "kp report --html page.html RUN", "kp diff --all --fail-above 5% RUN RUN",
        "kp export -f csv RUN", "kp_reader RUN", "kp_json_writer RUN"})
    runs.expect_cost_in_proportion(line);
}

// Each row has its path, or is indented by its depth. docs/limits.md says so.
TEST(ScalingOfCommands, TreesAreQuadraticOnlyInTheDepth) {
  const RecordedRuns wide({"labels", "paths", "nested_labels", "sections", "views"}, Ranks::many);
  const RecordedRuns deep({"depth"}, Ranks::one);
  for (const char* line :
       {"kp report --tree --all RUN", "kp export -f folded RUN", "kp export -f speedscope RUN"}) {
    wide.expect_cost_in_proportion(line);
    deep.expect_cost_in_proportion(line, Growth::quadratic);
  }
}

}  // namespace
}  // namespace kp::test
