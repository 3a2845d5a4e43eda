// Each finding is raised by a run of ten seconds, and then not by runs that differ in one thing.
#include "cli/analysis/findings/findings.hpp"

#include <gmock/gmock.h>

#include <functional>
#include <utility>

namespace kp {
namespace {

using Change = std::function<void(Summary&)>;

Summary clean_run() {
  Summary summary;
  summary.timing = TimingMethod::host;
  summary.run_seconds = Spread::of(10, 0);
  summary.kernels = {{{Kind::parallel_for, "work", {100, 8}}, Spread::of(8, 0)}};
  summary.view_rows["x"].use = {1, 0, 1U << 20U, 1, 0.01};
  summary.copies = {{"x", "y", "Host", "Host", false, 100U << 20U, {100, 1}, {}, {}}};
  summary.fences = {{"wait", FenceOrigin::application, {100, 1}, {}}};
  return summary;
}

std::vector<std::string> findings_after(const std::vector<Change>& changes) {
  Summary summary = clean_run();
  for (const Change& change : changes) change(summary);
  std::vector<std::string> found;
  for (const Finding& finding : find_findings(summary))
    found.push_back(finding.id + ' ' + finding.subject);
  return found;
}

void expect_finding(const std::string& finding, const Change& cause,
                    const std::vector<Change>& excuses) {
  EXPECT_THAT(findings_after({cause}), testing::ElementsAre(finding));
  for (const Change& excuse : excuses) {
    EXPECT_THAT(findings_after({cause, excuse}), testing::IsEmpty())
        << "excuse " << &excuse - excuses.data();
  }
}

void run_for_a_day(Summary& summary) { summary.run_seconds = Spread::of(86400, 0); }

void make_view_kokkoss(Summary& summary) {
  summary.view_rows["Kokkos::Random_XorShift64::state"] = std::exchange(summary.view_rows["x"], {});
}

TEST(Findings, CleanRunHasNone) { EXPECT_THAT(findings_after({}), testing::IsEmpty()); }

TEST(Findings, RepeatedAllocation) {
  expect_finding("repeated-allocation x",
                 [](Summary& s) {
                   s.view_rows["x"].use = {50, 49, 50U << 20U, 50, 0.2};
                 },
                 {run_for_a_day, make_view_kokkoss,
                  [](Summary& s) { s.view_rows["x"].use.reallocations = 0; }});
  expect_finding("repeated-allocation x",
                 [](Summary& s) {
                   s.view_rows["x"].use = {500'000, 499'999};
                 },
                 {run_for_a_day});
}

TEST(Findings, NeedlessInitialization) {
  expect_finding(
      "needless-initialization x",
      [](Summary& s) {
        s.view_rows["x"] = {{1, 0, 8, 1, 0.2}, 1};
      },
      {run_for_a_day, make_view_kokkoss, [](Summary& s) { s.view_rows["x"].overwritten = 0; }});
  expect_finding("needless-initialization x",
                 [](Summary& s) { s.view_rows["x"].use.initialization_seconds = 0.6; },
                 {run_for_a_day, make_view_kokkoss});
}

TEST(Findings, Leak) {
  expect_finding("leak x", [](Summary& s) { s.view_rows["x"].leaked.bytes = 1; },
                 {[](Summary& s) { s.complete = false; }});
}

void make_fences_idle(Summary& summary, std::uint64_t calls, double seconds) {
  summary.fences[0].idle = {calls, seconds};
  summary.fences[0].idle_waits = {calls, seconds};
}

/// With a profile that says for how long each wait left the GPU idle.
void time_by_gpu(Summary& summary) {
  summary.timing = TimingMethod::device;
  summary.hardware.cores = 4;
  summary.metric_totals.add(metric::gpu_idle_seconds, 2.0);
}

TEST(Findings, SmallCopies) {
  const Change small_copies = [](Summary& s) {
    s.copies[0].bytes = 800;
    s.copies[0].useful = {100, 1};
  };
  expect_finding("small-copies x", small_copies,
                 {run_for_a_day, [](Summary& s) { s.copies[0].useful.calls = 5; },
                  [](Summary& s) { s.copies[0].to = "UnorderedMap - size"; }, time_by_gpu});
  Summary summary = clean_run();
  small_copies(summary);
  for (const bool has_fences : {false, true}) {
    summary.copies[0].has_fences = has_fences;
    EXPECT_EQ(
        testing::Value(find_findings(summary).at(0).remedy, testing::HasSubstr("execution space")),
        has_fences);
  }
}

TEST(Findings, UselessCopy) {
  expect_finding("useless-copy x",
                 [](Summary& s) {
                   s.copies[0].useless = {50, 0.5};
                 },
                 {run_for_a_day, time_by_gpu});
}

TEST(Findings, IdleFence) {
  expect_finding("idle-fence wait", [](Summary& s) { make_fences_idle(s, 50, 0.2); },
                 {run_for_a_day});
}

TEST(Findings, BlockingReductionCostsOnlyTheIdleTimeThatItCauses) {
  const Change long_waits = [](Summary& s) {
    time_by_gpu(s);
    s.reduction_waits["dot"] = {50, 6, 0.2};
  };
  expect_finding("blocking-reduction dot", long_waits,
                 {run_for_a_day, [](Summary& s) { s.reduction_waits["dot"].calls = 1; },
                  [](Summary& s) { s.reduction_waits["dot"].gpu_seconds = 0.001; },
                  [](Summary& s) { s.devices.busy_margin_seconds = 3; },
                  [](Summary& s) { s.hardware.cores = 0; },  // An older profile, with so few waits.
                  [](Summary& s) { s.timing = TimingMethod::host; }});
  Summary summary = clean_run();
  long_waits(summary);
  EXPECT_EQ(find_findings(summary).at(0).seconds, 0.2);
  EXPECT_FALSE(find_findings(summary).at(0).is_upper_bound);
  summary.devices.busy_margin_seconds = 0.5;  // A quarter of the idle time.
  EXPECT_DOUBLE_EQ(find_findings(summary).at(0).seconds, 0.15);
  summary.hardware.cores = 0;
  summary.reduction_waits["dot"].calls = 100'000;
  EXPECT_DOUBLE_EQ(find_findings(summary).at(0).seconds, 2.5);
  EXPECT_TRUE(find_findings(summary).at(0).is_upper_bound);
}

TEST(Findings, FewBlocksAreFineIfOtherKernelsRunBesideThem) {
  expect_finding("low-parallelism work",
                 [](Summary& s) {
                   time_by_gpu(s);
                   s.devices.kernel_seconds = 8;
                   s.tree.emplace_back().shapes.add(
                       {{{32, 1, 1}, {128, 1, 1}, 32, 0, 0, 0, 132, 16}, 100, 8, 3200});
                   s.kernels[0].shapes = s.tree.back().shapes;
                 },
                 {run_for_a_day, [](Summary& s) { s.devices.kernel_seconds = 2; },
                  [](Summary& s) { s.kernels[0].label = "Kokkos::ViewCopy-1D"; }});
}

/// A function that runs for two seconds between the kernels of four threads.
Change serial_function(const std::string& name) {
  return [name](Summary& s) {
    s.seconds = 10;
    s.hardware = {4, 4, {}};
    s.accounting.with_mpi = s.accounting.with_blocked = 1;
    s.metric_totals.add(metric::parallel_seconds, 8.0);
    s.tree.push_back({0, Kind::function, name, {0, 2}});
  };
}

TEST(Findings, TimeInTheOperatingSystemIsNoHostCodeForAKernel) {
  for (const char* name : {"malloc", "free", "_int_free_chunk", "munmap", "__munmap",
                           "__GI_madvise", "__mmap64", "__GI___libc_write", "__libc_pread64",
                           "_int_realloc", "__open64_nocancel", "__syscall_cancel_arch"})
    EXPECT_THAT(findings_after({serial_function(name)}), testing::IsEmpty()) << name;
  for (const char* name : {"free_energy", "write_forces", "Mesh::read"})
    EXPECT_THAT(findings_after({serial_function(name)}), testing::SizeIs(1)) << name;
}

TEST(Findings, ReadingAndWritingAreNoHostCodeForAKernel) {
  for (const char* name : {"fwrite", "_IO_new_file_xsputn", "__printf_fp_l", "__mpn_divrem",
                           "____strtod_l_internal", "std::num_get::_M_extract_float"})
    EXPECT_THAT(findings_after({serial_function(name)}), testing::IsEmpty()) << name;
  const auto in_region = [](const char* beside_memcpy, double seconds) -> Change {
    return [=](Summary& s) {
      serial_function("memcpy")(s);
      s.tree.pop_back();
      const std::size_t region = s.tree.size();
      s.tree.push_back({0, Kind::region, "output", {1, 2 + seconds}});
      s.tree.push_back({region, Kind::function, "memcpy", {0, 2}});
      s.tree.push_back({region, Kind::function, beside_memcpy, {0, seconds}});
    };
  };
  for (const char* name : {"fwrite", "(in libc.so.6)"}) {
    EXPECT_THAT(findings_after({in_region(name, 3)}), testing::IsEmpty()) << name;
    EXPECT_THAT(findings_after({in_region(name, 1)}), testing::SizeIs(1)) << name;
  }
  EXPECT_THAT(findings_after({in_region("(in libm.so.6)", 3)}), testing::SizeIs(1));
}

TEST(Findings, HostCodeIsNotSerialIfItMayBeInTheProgramsOwnParallelRegions) {
  const auto add_parallel = [](Summary& s) {
    s.tree[0].metrics.add(metric::parallel_seconds, 2.0);
  };
  expect_finding(
      "host-code react", serial_function("react"),
      {run_for_a_day, add_parallel, [](Summary& s) { s.metric_totals = {}; },
       [](Summary& s) { s.hardware.threads = 1; },
       [](Summary& s) { s.tree[1].label = "Kokkos::deep_copy"; },
       [](Summary& s) { s.accounting.sample_seconds = 0.5; },  // It had only four samples.
       [](Summary& s) { s.accounting.with_mpi = 0; }});
}

TEST(Findings, SavingIsABoundWhereItDependsOnWhatKpCannotSee) {
  Summary zeroed = clean_run();
  zeroed.view_rows["x"].use = {50, 49, 50U << 20U, 50, 0.2};
  EXPECT_TRUE(find_findings(zeroed).at(0).is_upper_bound);
  EXPECT_THAT(find_findings(zeroed).at(0).remedy, testing::HasSubstr("If its zeros are used"));

  Summary one_thread = clean_run();
  one_thread.hardware = {1, 4, {}};
  one_thread.kernels[0].timing = {10'000'000, 7};
  EXPECT_DOUBLE_EQ(find_findings(one_thread).at(0).seconds, 0.4);
  one_thread.run.metadata["Default Device"] = "OpenMP";
  EXPECT_DOUBLE_EQ(find_findings(one_thread).at(0).seconds, 7);
  EXPECT_TRUE(find_findings(one_thread).at(0).is_upper_bound);

  zeroed.budget.of(BudgetRow::mpi) = {2, 0, 1, 1, 1};
  EXPECT_THAT(find_findings(zeroed).at(0).remedy,
              testing::HasSubstr("only what its slowest rank does"));
}

TEST(Findings, Oversubscribed) {
  expect_finding(
      "oversubscribed (the whole job)",
      [](Summary& s) {
        s.hardware = {8, 1, {}};
      },
      {[](Summary& s) { s.hardware.cores = 8; }, [](Summary& s) { s.hardware.cores = 0; }});
}

TEST(Findings, TinyKernels) {
  expect_finding("tiny-kernels work",
                 [](Summary& s) {
                   s.kernels[0].timing = {1'000'000, 1};
                 },
                 {run_for_a_day, [](Summary& s) { s.kernels[0].timing.seconds = 8; },
                  [](Summary& s) { s.timing = TimingMethod::launch; },
                  [](Summary& s) { s.kernels[0].label = "Kokkos::ViewFill-1D"; }});
}

TEST(Findings, UnlabelledKernels) {
  expect_finding("unlabelled-kernels ns::Functor",
                 [](Summary& s) {
                   s.kernels.push_back({{Kind::parallel_for, "ns::Functor", {1, 1}}, {}, true});
                 },
                 {[](Summary& s) { s.kernels[1].timing.seconds = 0.8; },
                  [](Summary& s) { s.kernels[1].is_type_name = false; }});
}

TEST(Findings, RankImbalance) {
  expect_finding("rank-imbalance work",
                 [](Summary& s) {
                   s.run_seconds += Spread::of(10, 1);
                   s.kernels[0].rank_seconds = {2, 2, 8, 6, 1};
                 },
                 {run_for_a_day, [](Summary& s) { s.mixes_runs = true; },
                  [](Summary& s) {
                    s.kernels[0].rank_seconds = {2, 7, 16, 9, 1};
                  }});
}

TEST(Findings, CountsAreOfAllRanksAndTheCostOfTheAverageOne) {
  Summary summary = clean_run();
  summary.run_seconds += Spread::of(10, 1);
  make_fences_idle(summary, 5000, 0.5);
  const Finding finding = find_findings(summary).at(0);
  EXPECT_EQ(finding.evidence,
            "5,000 fences of about 100 us each followed another with no Kokkos kernel or copy "
            "between (all 2 ranks together).");
  EXPECT_THAT(finding.remedy, testing::HasSubstr("keep this Kokkos::fence if"));
  EXPECT_EQ(finding.seconds, 0.25);
}

TEST(Findings, CostliestComesFirst) {
  EXPECT_THAT(findings_after({[](Summary& s) {
                s.view_rows["small"].leaked.bytes = 1;
                s.view_rows["x"].leaked.bytes = 2;
                make_fences_idle(s, 50, 0.2);
                s.copies[0].useless = {50, 0.3};
              }}),
              testing::ElementsAre("useless-copy x", "idle-fence wait", "leak x", "leak small"));
}

}  // namespace
}  // namespace kp
