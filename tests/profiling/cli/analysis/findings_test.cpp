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
                   s.view_rows["x"].use = {200'000, 199'999};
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

TEST(Findings, SmallCopies) {
  expect_finding("small-copies x", [](Summary& s) { s.copies[0].bytes = 800; },
                 {run_for_a_day, [](Summary& s) { s.copies[0].all.calls = 5; },
                  [](Summary& s) { s.copies[0].to = "UnorderedMap - size"; }});
}

TEST(Findings, UselessCopy) {
  expect_finding("useless-copy x",
                 [](Summary& s) {
                   s.copies[0].onto_itself = {50, 0.5};
                 },
                 {run_for_a_day});
  expect_finding("useless-copy x",
                 [](Summary& s) {
                   s.copies[0].empty = {50, 0.5};
                 },
                 {[](Summary& s) { s.copies[0].empty.seconds = 0.01; }});
}

TEST(Findings, IdleFence) {
  expect_finding("idle-fence wait",
                 [](Summary& s) {
                   s.fences[0].idle = {50, 0.2};
                 },
                 {run_for_a_day});
}

TEST(Findings, BlockingReduction) {
  expect_finding("blocking-reduction dot",
                 [](Summary& s) {
                   s.reduction_waits["dot"] = {50, 0.2};
                 },
                 {run_for_a_day, [](Summary& s) { s.reduction_waits["dot"].calls = 1; }});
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
  summary.fences[0].idle = {5000, 0.5};
  const Finding finding = find_findings(summary).at(0);
  EXPECT_EQ(finding.evidence,
            "5,000 fences of about 100 us each followed another with no Kokkos kernel or copy "
            "between (all 2 ranks together).");
  EXPECT_THAT(finding.remedy, testing::HasSubstr("keep this Kokkos::fence if"));
  EXPECT_EQ(finding.seconds, 0.25);
}

TEST(Findings, CostliestComesFirst) {
  EXPECT_THAT(
      findings_after({[](Summary& s) {
        s.view_rows["small"].leaked.bytes = 1;
        s.view_rows["x"].leaked.bytes = 2;
        s.fences[0].idle = {50, 0.2};
        s.reduction_waits["dot"] = {50, 0.3};
      }}),
      testing::ElementsAre("blocking-reduction dot", "idle-fence wait", "leak x", "leak small"));
}

}  // namespace
}  // namespace kp
