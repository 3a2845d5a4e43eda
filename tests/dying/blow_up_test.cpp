// Programs that push kp to its limits must not make it the reason why they run out of memory.
#include "dying/doomed_run.hpp"

namespace kp::test {
namespace {

/// Runs `step` that often with the three reporters, and saves the run once before it ends. Returns
/// the timer's calls.
Calls calls_under_the_cap(int steps, const std::function<void(MockKokkos&, int)>& step,
                          std::size_t warnings) {
  const MockRun run(tools({"kernel_timer", "space_time_stack", "profile"}),
                    [&](MockKokkos& kokkos) {
                      handle(SIGTERM, [](int) {});
                      for (int number = 0; number < steps; ++number) step(kokkos, number);
                      std::raise(SIGTERM);
                      kokkos.finalize();
                      rusage usage{};
                      getrusage(RUSAGE_SELF, &usage);
                      say("peak " + std::to_string(usage.ru_maxrss * 1024) + '\n');
                    });
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(lines_of(run.err), SizeIs(warnings));
  const double peak_bytes = std::stod(run.out.substr(run.out.rfind(' ')));
  testing::Test::RecordProperty("peak_mb", static_cast<int>(peak_bytes / 1e6));
  EXPECT_LT(peak_bytes, has_sanitizer ? 4e9 : 300e6);
  return calls_in(from_dat(run.folder.read(".dat")));
}

TEST(BlowUp, PopThatIsForgottenInAMillionSteps) {
  const auto step = [](MockKokkos& kokkos, int /*number*/) {
    kokkos.push("step");
    kokkos.parallel_for("work");
  };
  EXPECT_EQ(calls_under_the_cap(1'000'000, step, 2),
            (Calls{{"step", 1024},
                   {"(deeper regions: over the limit)", 1'000'000 - 1024},
                   {"work", 1'000'000}}));
}

TEST(BlowUp, StepNumberInTheLabelOfAKernelThatRunsSeveralTimes) {
  const auto step = [](MockKokkos& kokkos, int number) {
    const std::string label = "Integrator::advance, step " + std::to_string(number);
    for (int stage = 0; stage < 4; ++stage) kokkos.parallel_for(label);
  };
  const Calls calls = calls_under_the_cap(300'000, step, 2);
  std::uint64_t launches = 0;
  for (const auto& [label, count] : calls) launches += count;
  EXPECT_EQ(launches, 1'200'000U);
  EXPECT_GT(calls.size(), 249'000U);
}

}  // namespace
}  // namespace kp::test
