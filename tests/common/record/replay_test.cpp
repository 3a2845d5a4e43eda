// The expected figures were counted from the streams' text, without any of kp's code.
#include "support/replay.hpp"

#include <gmock/gmock.h>

#include "base/text/strings.hpp"
#include "support/reports.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

struct Recording {
  std::string name;
  std::size_t copies;
  std::size_t fences;
  std::size_t memory_events;
  std::string peak;
  std::string largest_at_peak;
};

/// The timer's rows, from a count of the stream's lines.
Calls count_lines(const std::string& stream) {
  const std::map<std::string, std::string> tags{{"begin_parallel_for", "ParFor "},
                                                {"begin_parallel_reduce", "ParRed "},
                                                {"begin_parallel_scan", "ParScan "},
                                                {"push_profile_region", "Region "}};
  Calls calls;
  for (const std::string& line : lines_of(stream)) {
    const auto fields = split(line, '\t');
    const auto tag = tags.find(std::string(fields.at(2)));
    if (tag != tags.end()) ++calls[tag->second + std::string(fields.at(3))];
  }
  return calls;
}

void check_replay(const Recording& expected) {
  const std::string stream = recorded_stream(expected.name);
  const MockRun run(
      tools({"kernel_logger", "kernel_timer", "space_time_stack", "memory_events"}),
      [&](MockKokkos& kokkos) { replay(kokkos, stream); }, {}, MockOptions::no_threshold());
  EXPECT_EQ(run.err, "");
  EXPECT_EQ(calls_of(timer_rows(run.out)), count_lines(stream));

  std::size_t copies = 0;
  for (const auto& [path, row] : top_down_rows(run.out)) {
    if (ends_with(path, "[copy]")) copies += row.calls;
  }
  EXPECT_EQ(copies, expected.copies);
  EXPECT_EQ(logged_fences(run.out).size(), expected.fences);
  EXPECT_EQ(lines_with(run.folder.read(".mem_events"), "Allocate").size(), expected.memory_events);
  const Lines memory = memory_block(run.out, "HOST");
  EXPECT_EQ(memory.at(0), "MAX MEMORY ALLOCATED: " + expected.peak);
  EXPECT_THAT(memory.at(2), testing::EndsWith(expected.largest_at_peak));
}

TEST(Replay, ExaMiniMd) {
  check_replay(
      {"examinimd-lj-np1", 254, 1153, 135 + 113, "157119.4 kB", "59.2% Neighbor2D::neighs"});
}

TEST(Replay, Sparta) {
  check_replay(
      {"sparta-collide-np1", 1184, 2604, 260 + 260, "3368.6 kB", "45.6% particle:particles"});
}

}  // namespace
}  // namespace kp::test
