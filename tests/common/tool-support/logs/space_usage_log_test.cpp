#include "tool-support/logs/space_usage_log.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cstdio>

namespace kp::test {
namespace {

TEST(MemoryLogs, UsageRowRoundsAsPrintfDoes) {
  for (const std::uint64_t bytes :
       {0ULL, 52428ULL, 52429ULL, 262144ULL, 786432ULL, 1048575ULL, 8000000ULL, 5ULL << 40U}) {
    MemoryEvent event;
    event.live_bytes = event.peak_bytes = bytes;
    event.when.ns = 1'999'999'600;
    RecordBuffer row;
    append_space_usage(row, event, 1280);
    row.commit();
    const double megabytes = static_cast<double>(bytes) / 1048576;
    std::array<char, 80> expected{};
    std::snprintf(expected.data(), expected.size(), "2.000000 %.1f %.1f 1.2\n", megabytes,
                  megabytes);
    EXPECT_EQ(row.committed(), expected.data());
  }
}

}  // namespace
}  // namespace kp::test
