// Programs that push kp to its limits must not make it the reason why they run out of memory.
#include "common/core/dying/doomed_run.hpp"
#include "record/tick_histogram.hpp"

namespace kp::test {
namespace {

using Step = std::function<void(MockKokkos&, int)>;

/// Runs `step` that often.
struct RunUnderTheCap : MockRun {
  RunUnderTheCap(const std::string& list, int steps, const Step& step,
                 bool is_saved_before_its_end = true)
      : MockRun(list, [&](MockKokkos& kokkos) {
          handle(SIGTERM, [](int) {});
          for (int number = 0; number < steps; ++number) step(kokkos, number);
          if (is_saved_before_its_end) std::raise(SIGTERM);
          kokkos.finalize();
          rusage usage{};
          getrusage(RUSAGE_SELF, &usage);
          say("peak " + std::to_string(usage.ru_maxrss * 1024) + '\n');
        }) {
    EXPECT_EQ(status, 0);
    const double peak_bytes = std::stod(out.substr(out.rfind(' ')));
    testing::Test::RecordProperty("peak_mb", static_cast<int>(peak_bytes / 1e6));
    EXPECT_LT(peak_bytes, 300e6);
  }

  Calls timer_calls() const { return calls_in(from_dat(folder.read(".dat"))); }
};

std::string three_reporters() { return tools({"kernel_timer", "space_time_stack", "profile"}); }

TEST(BlowUp, PopThatIsForgottenInAMillionSteps) {
  if (has_sanitizer()) GTEST_SKIP() << "A sanitizer takes memory of its own";
  const auto step = [](MockKokkos& kokkos, int /*number*/) {
    kokkos.push("step");
    kokkos.parallel_for("work");
  };
  const RunUnderTheCap run(three_reporters(), 1'000'000, step);
  // Whether the bottom-up tree is cut depends on which of its rows are under the threshold.
  EXPECT_EQ(lines_of(run.err).size() - lines_with(run.err, "bottom-up tree").size(), 2U);
  EXPECT_EQ(run.timer_calls(), (Calls{{"step", 1024},
                                      {"(deeper regions: over the limit)", 1'000'000 - 1024},
                                      {"work", 1'000'000}}));
}

std::uint64_t sum_of(const Calls& calls) {
  std::uint64_t sum = 0;
  for (const auto& [label, count] : calls) sum += count;
  return sum;
}

TEST(BlowUp, StepNumberInTheLabel) {
  if (has_sanitizer() || is_emulated())
    GTEST_SKIP() << "A sanitizer or an emulator takes memory of its own";
  const auto step = [](MockKokkos& kokkos, int number) {
    kokkos.parallel_for("Integrator::advance, step " + std::to_string(number));
  };
  const RunUnderTheCap run(three_reporters(), 300'000, step);
  EXPECT_THAT(lines_of(run.err), SizeIs(1));
  const Calls calls = run.timer_calls();
  EXPECT_EQ(sum_of(calls), 300'000U);
  EXPECT_THAT(calls, SizeIs(testing::Gt(249'990U)));  // Keys of metadata are labels too.
}

TEST(BlowUp, TraceWhoseFileHasFailed) {
  const MockRun run(tool("chrome_tracing"), [](MockKokkos& kokkos) {
    std::signal(SIGXFSZ, SIG_IGN);
    const rlimit limit{1U << 16U, 1U << 16U};
    setrlimit(RLIMIT_FSIZE, &limit);
    const auto peak_kb_after = [&](int launches) {
      for (int launch = 0; launch < launches; ++launch) kokkos.end_for(kokkos.begin_for("work"));
      rusage usage{};
      getrusage(RUSAGE_SELF, &usage);
      return usage.ru_maxrss;
    };
    const long before = peak_kb_after(10'000);
    say("grew by " + std::to_string(peak_kb_after(300'000) - before) + '\n');
  });
  EXPECT_THAT(run.err, HasSubstr("File too large"));
  EXPECT_LT(std::stol(words_of(lines_with(run.out, "grew by").at(0)).back()), 4000) << "kB more";
}

// Each launch can fall into another bucket of its label's histogram.
TEST(BlowUp, LongLabelsThatAreEachLaunchedTenTimes) {
  if (has_sanitizer() || is_emulated())
    GTEST_SKIP() << "A sanitizer or an emulator takes memory of its own";
  const auto step = [](MockKokkos& kokkos, int number) {
    const std::string label = std::string(53, 'k') + std::to_string(1'000'000 + number);
    for (int launch = 0; launch < 10; ++launch) {
      kokkos.parallel_for(label, [launch] {
        for (volatile int round = 0; round < 20 * launch; round = round + 1) {
        }
      });
    }
  };
  const RunUnderTheCap run(tool("profile"), 260'000, step, /*is_saved_before_its_end=*/false);
  EXPECT_THAT(lines_with(run.folder.read(".kp.json"), R"("calls":10,)"),
              SizeIs(testing::Gt(249'990U)));
}

// Nodes with few calls keep them in less room.
TEST(BlowUp, HistogramsKeepEveryCallWhateverTheirNumber) {
  for (const unsigned before : {0U, 1U, 2U, 28U, 255U, 256U, 284U, 700U}) {
    for (const unsigned taken : {0U, 1U, 2U, 29U, 255U, 700U}) {
      TickHistogram sum;
      TickHistogram part;
      for (unsigned call = 0; call < before; ++call) sum.add(1000);
      for (int round = 0; round < 2; ++round) {
        for (unsigned call = 0; call < taken; ++call) part.add(call % 2 == 0 ? 1000 : 64'000);
        sum.take_from(part);
      }
      std::array<std::uint64_t, 2> short_and_long{};
      for (const auto bucket : sum.image().buckets)
        short_and_long.at(bucket.middle_ticks() < 1020 ? 0 : 1) += bucket.calls;
      EXPECT_THAT(short_and_long, ElementsAre(before + (taken + 1) / 2 * 2, taken / 2 * 2));
      EXPECT_THAT(part.image().buckets, IsEmpty());
    }
  }
}

}  // namespace
}  // namespace kp::test
