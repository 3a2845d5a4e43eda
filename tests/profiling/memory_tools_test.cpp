#include <gmock/gmock.h>

#include <csignal>

#include "support/demo.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::SizeIs;

/// Without the times, and the size of the process.
std::string usage_layout(const std::string& text) {
  return replaced(text, R"(\d\.\d{6}( \S+ \S+) \d+\.\d\n)", "#$1 #\n");
}

TEST(MemoryEvents, FilesEqualUpstreamsButForTheTimes) {
  const MockRun run(tool("memory_events"), run_demo);
  EXPECT_EQ(run.out, "KokkosP: MemoryEvents loaded (sequence: 0, version: 20240906)\n");
  EXPECT_EQ(replaced(run.folder.read(".mem_events"), R"(\d\.\d{6})", "#"),
            replaced(upstream_sample("node0-3001.mem_events"), R"(\d\.\d{6})", "#"));
  EXPECT_EQ(usage_layout(run.folder.read("-Host.memspace_usage")),
            usage_layout(upstream_sample("node0-3001-Host.memspace_usage")));
}

TEST(MemoryEvents, LongLabelIsKeptWhole) {
  const std::string label(1000, 'v');
  const MockRun run(tool("memory_events"),
                    [&](MockKokkos& kokkos) { kokkos.allocate(label, 1, 8); });
  EXPECT_THAT(run.folder.read(".mem_events"), HasSubstr("Allocate   " + label + '\n'));
}

TEST(MemoryEvents, UnknownFreeIsLoggedButLowersNoTotal) {
  const MockRun run(tool("memory_events"), [](MockKokkos& kokkos) {
    kokkos.allocate("x", 0x1000, 2U << 20U);
    kokkos.free("[unlabeled]", 0x2000, 1U << 20U);
    kokkos.free("[unlabeled]", 0x3000, 3U << 20U);
  });
  EXPECT_THAT(lines_with(run.folder.read(".mem_events"), "DeAllocate"), SizeIs(2));
  EXPECT_THAT(lines_with(usage_layout(run.folder.read(".memspace_usage")), "."),
              ElementsAre("# 2.0 2.0 #", "# 2.0 2.0 #"));
}

TEST(MemoryEvents, KilledRunLeavesItsLogUpToTheLastLargeAllocation) {
  const MockRun run(tool("memory_events"), [](MockKokkos& kokkos) {
    for (std::uintptr_t view = 1; view <= 30000; ++view) kokkos.allocate("small", view, 8);
    kokkos.allocate("fatal", 0x100000, 1U << 20U);
    std::raise(SIGKILL);
  });
  EXPECT_EQ(run.status, 128 + SIGKILL);
  EXPECT_THAT(lines_with(run.folder.read(".mem_events"), "Allocate"), SizeIs(30001));
  EXPECT_GT(lines_of(run.folder.read(".memspace_usage")).size(), 15000U);
}

TEST(MemoryUsage, WritesOnlyTheUsageFileAndPrintsNothing) {
  const MockRun run(tool("memory_usage"), run_demo);
  EXPECT_EQ(run.out, "");
  EXPECT_EQ(usage_layout(run.folder.read("")),
            usage_layout(upstream_sample("node0-3001-Host.memspace_usage")));
}

TEST(MemoryUsage, BesideMemoryEventsEachRowIsWrittenOnce) {
  for (const std::string& list :
       {tools({"memory_usage", "memory_events"}), tools({"memory_events", "memory_usage"})}) {
    EXPECT_EQ(usage_layout(MockRun(list, run_demo).folder.read(".memspace_usage")),
              usage_layout(upstream_sample("node0-3001-Host.memspace_usage")));
  }
}

TEST(HighWaterMark, PrintsTheProcesssPeakInKilobytes) {
  constexpr long kilobytes = 200 * 1024L;
  const MockRun run(tool("hwm"), [](MockKokkos& kokkos) {
    const std::string touched(kilobytes * 1024, 'x');
    kokkos.tool.profile_event(&touched.back());
  });
  EXPECT_EQ(replaced(run.out, R"(\d+ kB)", "# kB"),
            "KokkosP: High Water Mark Library Initialized (sequence is 0, version: 20240906)\n\n"
            "KokkosP: Finalization of profiling library.\n"
            "KokkosP: High water mark memory consumption: # kB\n\n");
  const long reported = std::stol(words_of(lines_of(run.out).at(3)).at(6));
  EXPECT_GE(reported, kilobytes);
  EXPECT_LT(reported, kilobytes * 100);  // Bytes would be 1,024 times as many.
}

}  // namespace
}  // namespace kp::test
