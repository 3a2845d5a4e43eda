#include <gmock/gmock.h>

#include <random>

#include "support/mock_kokkos.hpp"
#include "support/reports.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Limits, DeeperRegionsAreFoldedAndStillPopInStep) {
  const MockRun run(tools({"kernel_timer", "space_time_stack"}), [](MockKokkos& kokkos) {
    kokkos.push("top");
    for (int depth = 1; depth < 2000; ++depth) kokkos.push("deep");
    kokkos.parallel_for("work", [] { sleep_ms(20); });
    for (int depth = 1; depth < 2000; ++depth) kokkos.pop();
    kokkos.parallel_for("back at the top", [] { sleep_ms(20); });
    kokkos.pop();
  });
  EXPECT_EQ(calls_of(timer_rows(run.out)), (Calls{{"Region top", 1},
                                                  {"Region deep", 1023},
                                                  {"Region (deeper regions: over the limit)", 976},
                                                  {"ParFor work", 1},
                                                  {"ParFor back at the top", 1}}));
  EXPECT_EQ(top_down_rows(run.out).count("top [region]/back at the top [for]"), 1U);
  EXPECT_THAT(lines_of(run.err), ElementsAre(HasSubstr("over 1024 deep"),
                                             HasSubstr("too deep for a whole bottom-up tree")));
}

TEST(Limits, StepNumbersInLabelsAreFoldedAndTheKernelKeepsItsName) {
  const MockRun run(tool("kernel_timer"), [](MockKokkos& kokkos) {
    for (int step = 0; step < 260'000; ++step) {
      kokkos.region("step " + std::to_string(step),
                    [&] { kokkos.region("force", [&] { kokkos.parallel_for("work"); }); });
    }
  });
  EXPECT_THAT(run.out, testing::ContainsRegex("- work\n \\(ParFor\\) +[0-9.]+ 260000 "));
  EXPECT_THAT(run.out, testing::ContainsRegex("limit\\)\n \\(Region\\) +[0-9.]+ 176666 "));
  EXPECT_THAT(lines_of(run.err), ElementsAre(HasSubstr("250000 labels"), HasSubstr("call paths")));
}

TEST(Limits, KernelKeepsItsNameHoweverManyPathsLeadToIt) {
  constexpr unsigned levels = 18;
  const MockRun run(tool("kernel_timer"), [](MockKokkos& kokkos) {
    for (unsigned path = 0; path < 1U << levels; ++path) {
      for (unsigned level = 0; level < levels; ++level)
        kokkos.push((path >> level) % 2 == 0 ? "left" : "right");
      kokkos.parallel_for("leaf");
      for (unsigned level = 0; level < levels; ++level) kokkos.pop();
    }
  });
  constexpr unsigned leaves = 1U << levels;
  EXPECT_EQ(calls_of(timer_rows(run.out)), (Calls{{"ParFor leaf", leaves},
                                                  {"Region left", leaves * levels / 2},
                                                  {"Region right", leaves * levels / 2}}));
  EXPECT_THAT(lines_of(run.err), ElementsAre(HasSubstr("call paths")));
}

TEST(Limits, ThrownKernelsDoNotUseUpThePaths) {
  const MockRun run(tool("kernel_timer"), [](MockKokkos& kokkos) {
    std::minstd_rand random(1);
    for (int step = 0; step < 8000; ++step) {
      kokkos.begin_for("throws " + std::to_string(random() % 4));
      for (int kernel = 0; kernel < 60; ++kernel) kokkos.parallel_for(std::to_string(kernel));
    }
  });
  EXPECT_EQ(timer_rows(run.out).at("ParFor 0").calls, 8000U);
  EXPECT_THAT(lines_of(run.err), ElementsAre(HasSubstr("never ended")));
}

TEST(Limits, LabelIsKeptWholeUpToTheLimitAndCutBeyond) {
  const std::string longest(65536, 'x');
  const MockRun run(tool("kernel_timer"), [&](MockKokkos& kokkos) {
    kokkos.parallel_for(longest);
    kokkos.parallel_for(longest + 'y');
    kokkos.parallel_for(longest + 'z');
  });
  EXPECT_EQ(calls_of(timer_rows(run.out)),
            (Calls{{"ParFor " + longest, 1}, {"ParFor " + longest + "... (cut)", 2}}));
  EXPECT_THAT(lines_of(run.err), ElementsAre(HasSubstr("64 KiB")));
}

}  // namespace
}  // namespace kp::test
