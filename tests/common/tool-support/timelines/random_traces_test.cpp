#include <gtest/gtest.h>

#include "base/text/strings.hpp"
#include "common/tool-support/timelines/consumers.hpp"
#include "support/random_stream.hpp"

namespace kp::test {
namespace {

void expect_every_span(const RandomStream& stream, const std::vector<Drawn>& slices) {
  std::map<std::size_t, std::uint64_t> on_the_thread_by_depth;
  std::uint64_t spans = 0;
  for (const auto& [where, ns] : slices) {
    EXPECT_GE(ns, 0);
    if (contains(where, "sections")) continue;
    ++spans;
    if (starts_with(where, "rank 0, thread 0: "))
      ++on_the_thread_by_depth[split(where, '/').size() - 1];
  }
  EXPECT_EQ(spans, stream.launches() + stream.calls(Kind::region) + stream.calls(Kind::copy) +
                       stream.calls(Kind::fence));
  if (stream.shape() != RandomStream::Shape::balanced) return;
  EXPECT_EQ(on_the_thread_by_depth, stream.calls_by_depth());
}

void check_random_traces(const std::string& name, unsigned seeds,
                         std::vector<Drawn> (*draw)(const std::string&)) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const RandomStream stream(seed);
    const MockRun run(tool(name), stream);
    ASSERT_EQ(run.status, 0) << run.err;
    expect_every_span(stream, draw(run.folder.read("")));
  }
}

TEST(RandomTraces, SpeedscopeDrawsEverySpanOfChromeTracing) {
  if (!has_speedscope()) GTEST_SKIP() << "its reader is missing";
  check_random_traces("chrome_tracing", 6, drawn_by_speedscope);
}

TEST(RandomTraces, PerfettosPacketsPairUpIntoEverySpan) {
  if (!has_protoc()) GTEST_SKIP() << "its reader is missing";
  check_random_traces("perfetto_connector", 12, drawn_from_packets);
}

}  // namespace
}  // namespace kp::test
