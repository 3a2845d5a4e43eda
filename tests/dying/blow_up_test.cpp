// Programs that push kp to its limits must not make it the reason why they run out of memory.
#include "dying/doomed_run.hpp"
#include "record/tick_histogram.hpp"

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
  EXPECT_LT(peak_bytes, 300e6);
  return calls_in(from_dat(run.folder.read(".dat")));
}

TEST(BlowUp, PopThatIsForgottenInAMillionSteps) {
  if (has_sanitizer) GTEST_SKIP() << "A sanitizer takes memory of its own";
  const auto step = [](MockKokkos& kokkos, int /*number*/) {
    kokkos.push("step");
    kokkos.parallel_for("work");
  };
  EXPECT_EQ(calls_under_the_cap(1'000'000, step, 2),
            (Calls{{"step", 1024},
                   {"(deeper regions: over the limit)", 1'000'000 - 1024},
                   {"work", 1'000'000}}));
}

std::uint64_t sum_of(const Calls& calls) {
  std::uint64_t sum = 0;
  for (const auto& [label, count] : calls) sum += count;
  return sum;
}

TEST(BlowUp, StepNumberInTheLabel) {
  if (has_sanitizer || is_emulated())
    GTEST_SKIP() << "A sanitizer or an emulator takes memory of its own";
  const auto step = [](MockKokkos& kokkos, int number) {
    kokkos.parallel_for("Integrator::advance, step " + std::to_string(number));
  };
  const Calls calls = calls_under_the_cap(300'000, step, 1);
  EXPECT_EQ(sum_of(calls), 300'000U);
  EXPECT_THAT(calls, SizeIs(testing::Gt(249'990U)));  // Keys of metadata are labels too.
}

// Nodes with few calls keep them in less room.
TEST(BlowUp, HistogramsKeepEveryCallWhateverTheirNumber) {
  for (const unsigned before : {0U, 1U, 2U, 255U, 256U, 700U}) {
    for (const unsigned taken : {0U, 1U, 2U, 255U, 700U}) {
      TickHistogram sum;
      TickHistogram part;
      for (unsigned call = 0; call < before; ++call) sum.add(1000);
      for (int round = 0; round < 2; ++round) {
        for (unsigned call = 0; call < taken; ++call) part.add(call % 2 == 0 ? 1000 : 64'000);
        sum.take_from(part);
      }
      std::array<std::uint64_t, 2> short_and_long{};
      for (const auto& [ticks, calls] : sum.image().calls_by_ticks)
        short_and_long.at(ticks < 1020 ? 0 : 1) += calls;
      EXPECT_THAT(short_and_long, ElementsAre(before + (taken + 1) / 2 * 2, taken / 2 * 2));
      EXPECT_THAT(part.image().calls_by_ticks, IsEmpty());
    }
  }
}

}  // namespace
}  // namespace kp::test
