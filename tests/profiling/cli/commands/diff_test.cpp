#include "profiling/cli/commands/runs.hpp"

namespace kp::test {
namespace {

Outcome diff_of(const MadeRun& before, const MadeRun& after, const std::string& options = "") {
  const Sandbox folder;
  before.save(folder, "old");
  after.save(folder, "new");
  return run_kp(folder, words_of("diff old new " + options));
}

/// A kernel of 100 calls, in a run of `run_seconds`.
MadeRun run_with_kernel(double run_seconds, double kernel_seconds) {
  MadeRun made(run_seconds);
  made.add("force", kernel_seconds / 100, 100);
  return made;
}

TEST(Diff, SaysWhatChanged) {
  MadeRun before = run_with_kernel(10, 2);
  before.add("sort", 1);
  before.add("steady", 1);
  before.add("dropped", 0.5);
  before.add_copy("x", "y", 4, 1024);
  before.add_peak("Host", "x", 1024);
  MadeRun after = run_with_kernel(12, 3);
  after.add("sort", 0.25, 2);
  after.add("steady", 1.02);
  after.add("fresh", 0.25);
  after.add_copy("x", "y", 6, 1024);
  after.add("wait", 0.1, 3, 0, Kind::fence);
  after.add_peak("Host", "x", 2048);
  const Outcome run = diff_of(before, after);
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(
      replaced(run.out, " +", " "),
      AllOf(
          HasSubstr("Run time 10.0 s 12.0 s +2.00 s +20.0%\n"),
          HasSubstr("Slower old new change by calls\n force 2.00 s 3.00 s +1.00 s +50.0% 100\n"),
          HasSubstr("Faster old new change by calls\n sort 1.00 s 500 ms -500 ms -50.0% 1 -> 2\n"),
          HasSubstr("New old new calls\n fresh - 250 ms 0 -> 1\n"),
          HasSubstr("Gone old new calls\n dropped 500 ms - 1 -> 0\n"),
          HasSubstr("Peak in Host 1.00 KiB 2.00 KiB +1.00 KiB +100.0%\n"),
          HasSubstr("Copies and fills 4 6 +2 +50.0%\n"), HasSubstr("Application's fences 0 3 +3\n"),
          Not(HasSubstr("steady"))));
  for (const std::string gate : {"--fail-memory-above", "--fail-count-above"}) {
    EXPECT_EQ(diff_of(before, after, gate + " 40%").status, 1) << gate;
    EXPECT_EQ(diff_of(before, before, gate + " 0%").status, 0) << gate;
  }
  EXPECT_EQ(diff_of(before, after, "--fail-memory-above 100%").status, 0);
}

TEST(Diff, GateHoldsTheRunAndTheKernelsThatMatter) {
  const auto status = [](double run_seconds, double before, double after, const std::string& gate) {
    return diff_of(run_with_kernel(10, before), run_with_kernel(run_seconds, after),
                   "--fail-above " + gate)
        .status;
  };
  EXPECT_EQ(status(11.5, 2, 2, "10%"), 1);
  EXPECT_EQ(status(11, 2, 2, "10%"), 0);
  EXPECT_EQ(status(10, 2, 2.3, "10%"), 1);
  EXPECT_EQ(status(10, 2, 2.15, "10%"), 0);
  EXPECT_EQ(status(10, 0.05, 0.1, "10%"), 0);
  EXPECT_EQ(status(10, 0.05, 0.5, "10%"), 1);
  EXPECT_EQ(status(10.3, 2, 2, "2%"), 1);
  EXPECT_EQ(status(5, 2, 1, "0%"), 0);
}

TEST(Diff, NoiseIsNoChange) {
  MadeRun stalled(10);
  stalled.tree[stalled.add("force", 0.02, 99)].timing += Timing::of_call(0.6);
  for (const Outcome& run :
       {diff_of(run_with_kernel(10, 2), stalled, "--fail-above 10%"),
        diff_of(run_with_kernel(10, 2), run_with_kernel(10.4, 2.08), "--fail-above 10%"),
        diff_of(run_with_kernel(1e-3, 2e-4), run_with_kernel(3e-3, 9e-4), "--fail-above 10%")}) {
    EXPECT_EQ(run.status, 0);
    EXPECT_THAT(run.out, AllOf(HasSubstr("Within noise: 1 of 1"), Not(HasSubstr("+"))));
  }
}

TEST(Diff, UnevenCallsThatAllSlowDownAreAChange) {
  const auto multigrid = [](double factor) {
    MadeRun made(10);
    made.tree[made.add("smooth", 0.01 * factor, 4)].timing += Timing::of_call(factor);
    return made;
  };
  EXPECT_EQ(diff_of(multigrid(1), multigrid(1.5), "--fail-above 10%").status, 1);
}

TEST(Diff, FewLargeCallsThatSlowDownAmongManySmallOnesAreAChange) {
  const auto smoother = [](double large_seconds) {
    MadeRun made(1);
    made.add("smooth", 1e-5, 50);
    made.add("smooth", large_seconds, 2);
    return made;
  };
  EXPECT_EQ(diff_of(smoother(0.02), smoother(0.04), "--fail-above 10%").status, 1);
}

TEST(Diff, FencesThatKokkosHidAreNotCounted) {
  MadeRun before(1);
  before.run.metadata["Kokkos Version"] = "3.4.1";
  MadeRun after(1);
  after.add("wait", 1e-6, 5, 0, Kind::fence);
  const Outcome run = diff_of(before, after, "--fail-count-above 10%");
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.out, HasSubstr("reports no fences"));
}

TEST(Diff, ARunThatWasCutShortPassesNoGateAndHasNoLeaks) {
  MadeRun crashed(0.5);
  crashed.complete = false;
  const Outcome gated = diff_of(MadeRun(1), crashed, "--fail-above 10%");
  EXPECT_EQ(gated.status, 2);
  EXPECT_THAT(gated.err, HasSubstr("the new one was cut short"));
  EXPECT_THAT(diff_of(MadeRun(1), crashed, "--all").out, Not(HasSubstr("Never freed")));
}

TEST(Diff, AGateRefusesAnyRunThatIsNotWholeOnEitherSide) {
  const Sandbox folder;
  MadeRun(10).save(folder, "whole");
  MadeRun exited(1);
  exited.run.finalized = false;
  exited.save(folder, "exited");
  MadeRun untimed(1);
  untimed.repairs.push_back({"device-timing-failed", 1, "the GPU stopped timing its kernels"});
  untimed.save(folder, "untimed");
  MadeRun(1, 0, 2).save(folder, "half");
  MadeRun(1, 1, 0).save(folder, "half of a job of unknown size");
  MadeRun(1, 0, 1).save(folder, "mixed");
  MadeRun(1, 1, 2).save(folder, "mixed");
  for (const auto& [path, reason] : {std::pair{"exited", "exited without Kokkos::finalize"},
                                     {"untimed", "lost its GPU timing in mid-run"},
                                     {"half", "lacks some of its ranks"},
                                     {"half of a job of unknown size", "lacks some of its ranks"},
                                     {"mixed", "mixes the files of different runs"}}) {
    const Outcome as_new = run_kp(folder, {"diff", "whole", path, "--fail-above", "5%"});
    EXPECT_EQ(as_new.status, 2) << path;
    EXPECT_THAT(as_new.err, HasSubstr(std::string("the new one ") + reason));
    const Outcome as_old = run_kp(folder, {"diff", path, "whole", "--fail-count-above", "5%"});
    EXPECT_EQ(as_old.status, 2) << path;
    EXPECT_THAT(as_old.err, HasSubstr(std::string("the old one ") + reason));
    const Outcome ungated = run_kp(folder, {"diff", "whole", path});
    EXPECT_EQ(ungated.status, 0) << path;
    EXPECT_THAT(ungated.out, HasSubstr("Warning: New run: ")) << path;
  }
}

TEST(Diff, SaysWhenTheSidesAreUnlike) {
  const Sandbox folder;
  save_two_ranks(folder);
  const std::string dat = source_path("tests/data/upstream/timer/node0-1001.dat");
  EXPECT_THAT(
      run_kp(folder, {"diff", "run", dat}).out,
      AllOf(HasSubstr("old run has 2 ranks and the new 1 rank"),
            HasSubstr("host in the old run, unknown in the new"), Not(HasSubstr("Peak in"))));
  for (const Lines& words :
       {Lines{"diff", "run", dat, "--fail-memory-above", "1%"}, Lines{"diff", "run", "missing"},
        Lines{"diff", "run"}, Lines{"diff", "run", "run", "--fail-above", "0.1"}}) {
    const Outcome run = run_kp(folder, words);
    EXPECT_EQ(run.status, 2) << words.back();
    EXPECT_THAT(run.err, testing::StartsWith("kp: "));
  }
}

TEST(Diff, TheProcesssPeakHasAGateOfItsOwn) {
  const auto with_peak = [](std::uint64_t mib) {
    MadeRun made(1);
    made.add_peak("Host", "u", 800'000);
    made.process_peak_kb = mib * 1024;
    return made;
  };
  const Outcome leak = diff_of(with_peak(8), with_peak(464), "--fail-memory-above 5%");
  EXPECT_EQ(leak.status, 0);
  EXPECT_EQ(row_with(leak.out, "process"),
            "Peak of the process (resident) 8.00 MiB 464 MiB +456 MiB +5700%");
  const auto status = [&](std::uint64_t before, std::uint64_t after, const std::string& gate) {
    return diff_of(with_peak(before), with_peak(after), "--fail-process-memory-above " + gate)
        .status;
  };
  EXPECT_EQ(status(8, 464, "5%"), 1);
  EXPECT_EQ(status(400, 440, "10%"), 0);
  EXPECT_EQ(status(400, 412, "2%"), 1);
  EXPECT_EQ(status(8, 10, "5%"), 0);  // One huge page is noise.
  EXPECT_EQ(status(0, 464, "5%"), 2);
}

}  // namespace
}  // namespace kp::test
