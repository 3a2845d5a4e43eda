#include <gmock/gmock.h>

#include <cstdlib>

#include "support/every_event.hpp"
#include "support/reports.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string sampled(const std::string& name) { return tools({"kokkos_sampler", name}); }

void alternate_kernels(MockKokkos& kokkos) {
  for (int step = 0; step < 10000; ++step) {
    kokkos.parallel_for("ping");
    kokkos.parallel_for("pong");
  }
}

Calls sample_calls(Environment environment) {
  environment.emplace("KOKKOS_TOOLS_RANDOM_SEED", "1");
  return calls_of(timer_rows(MockRun(sampled("kernel_timer"), alternate_kernels, environment).out));
}

TEST(Sampler, SkipsPerLabelSoAlternatingKernelsAreBothSeen) {
  EXPECT_EQ(sample_calls({{"KOKKOS_TOOLS_SAMPLER_SKIP", "1"}}),
            (Calls{{"ParFor ping", 5000}, {"ParFor pong", 5000}}));
  EXPECT_EQ(sample_calls({{"KOKKOS_TOOLS_SAMPLER_SKIP", "5000"}}).at("ParFor ping"), 1U);
  EXPECT_EQ(sample_calls({{"KOKKOS_TOOLS_SAMPLER_SKIP", "0"}}).at("ParFor ping"), 10000U);
}

TEST(Sampler, ProbabilityIsTenPercentByDefaultAndBeatsSkipping) {
  const auto pings = [](const Environment& environment) {
    return static_cast<double>(sample_calls(environment)["ParFor ping"]);
  };
  EXPECT_NEAR(pings({}), 1000, 150);  // Five standard deviations.
  EXPECT_NEAR(pings({{"KOKKOS_TOOLS_SAMPLER_PROB", "62.5"}, {"KOKKOS_TOOLS_SAMPLER_SKIP", "9"}}),
              6250, 250);
  EXPECT_EQ(pings({{"KOKKOS_TOOLS_SAMPLER_PROB", "0"}}), 0);
  EXPECT_EQ(pings({{"KOKKOS_TOOLS_SAMPLER_PROB", "100"}}), 10000);
}

TEST(Sampler, RepeatsUnderASeedAndOnlyThen) {
  const auto log = [](const char* seed) {
    return MockRun(sampled("kernel_logger"), alternate_kernels,
                   {{"KOKKOS_TOOLS_RANDOM_SEED", seed}})
        .out;
  };
  EXPECT_TRUE(log("7") == log("7"));
  EXPECT_TRUE(log("7") != log("8"));
  EXPECT_TRUE(log("-1") != log("-1"));
}

TEST(Sampler, BadSettingsAreNamed) {
  for (const auto& [variable, value] : {std::pair{"KOKKOS_TOOLS_SAMPLER_SKIP", "-1"},
                                        {"KOKKOS_TOOLS_SAMPLER_SKIP", "1.5"},
                                        {"KOKKOS_TOOLS_SAMPLER_PROB", "often"},
                                        {"KOKKOS_TOOLS_SAMPLER_PROB", "250"},
                                        {"KOKKOS_TOOLS_RANDOM_SEED", "x"}}) {
    const MockRun run(sampled("kernel_timer"), alternate_kernels, {{variable, value}});
    EXPECT_EQ(timer_rows(run.out).size(), 2U);
    EXPECT_THAT(lines_of(run.err), ElementsAre(HasSubstr(variable)));
  }
}

TEST(Sampler, LeavesTheApplicationsRandomNumbersAlone) {
  const Sandbox folder;
  const Outcome run = folder.fork({{"KOKKOS_TOOLS_LIBS", sampled("kernel_timer")}}, [] {
    std::srand(5);
    const int expected = std::rand();
    std::srand(5);
    MockKokkos kokkos;
    kokkos.initialize();
    alternate_kernels(kokkos);
    std::exit(std::rand() == expected ? 0 : 1);
  });
  EXPECT_EQ(run.status, 0);
}

TEST(Sampler, PassesOtherEventsOn) {
  const MockRun run(sampled("space_time_stack"), send_every_event,
                    {{"KOKKOS_TOOLS_SAMPLER_PROB", "0"}}, MockOptions::no_threshold());
  EXPECT_EQ(top_down_rows(run.out).size(), 2U);  // The region and the copy.
  EXPECT_EQ(memory_block(run.out, "HOST").back(), "  100.0% my region/my view");
}

TEST(Sampler, VerboseLinesSurroundEachSample) {
  const MockRun run(sampled("kernel_logger"),
                    [](MockKokkos& kokkos) {
                      for (const char* label : {"a", "b", "a"}) kokkos.parallel_for(label);
                    },
                    {{"KOKKOS_TOOLS_SAMPLER_SKIP", "1"},
                     {"KOKKOS_TOOLS_SAMPLER_VERBOSE", "2"},
                     {"KOKKOS_TOOLS_GLOBALFENCES", "1"}});
  const std::string fence = "Sampler utility sucessfully invoked tool-induced fence on device 0.\n";
  EXPECT_THAT(run.out, HasSubstr("KokkosP: Sampling rate set to: 1\n"));
  EXPECT_THAT(
      replaced(run.out, "KokkosP: ", ""),
      HasSubstr("sample 3 calling child-begin function...\n" + fence +
                "Executing parallel-for kernel on device 1 with unique execution identifier 0\n"
                "    a\nsample 3 finished with child-begin function.\n"
                "sample 3 calling child-end function...\n" +
                fence +
                "Execution of kernel 0 is completed.\n"
                "sample 3 finished with child-end function.\n"));
  EXPECT_EQ(run.tool_fences, 2);
}

}  // namespace
}  // namespace kp::test
