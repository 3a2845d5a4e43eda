#include <gmock/gmock.h>

#include "model/kernel_table.hpp"
#include "space-time-stack/stack_report.hpp"

namespace kp {
namespace {

/// 10 s, of which `solve` takes 8: a copy around a fill, and a kernel around one of Kokkos's own.
Profile solver_profile() {
  Profile profile;
  profile.seconds = 10;
  profile.tree = {{},
                  {0, Kind::region, "solve", {1, 8}},
                  {1, Kind::copy, std::string("Cuda\0Host\0y\0Scalar", 18), {2, 2}},
                  {2, Kind::parallel_for, "Kokkos::Impl::fill", {2, 1.5}},
                  {1, Kind::parallel_for, "solve", {4, 5}},
                  {4, Kind::parallel_for, "Kokkos::Impl::zero", {4, 4}},
                  {1, Kind::fence, "wait", {1, 0.5}}};
  return profile;
}

TEST(KernelTable, HasARowPerKindAndLabelButNoneForKokkossNestedKernel) {
  const KernelTable table = flatten(solver_profile());
  std::vector<std::tuple<std::string, Kind, double>> rows;
  rows.reserve(table.rows.size());
  for (const KernelRow& row : table.rows)
    rows.emplace_back(row.label, row.kind, row.timing.seconds);
  EXPECT_EQ(rows, (decltype(rows){{"Kokkos::Impl::fill", Kind::parallel_for, 1.5},
                                  {"solve", Kind::parallel_for, 5},
                                  {"solve", Kind::region, 8}}));
  const KernelTotals totals(table);
  EXPECT_EQ(totals.calls, 6U);
  EXPECT_EQ(totals.seconds_outside, 3.5);
}

TEST(KernelTable, OverlappingKernelsLeaveNoNegativeTime) {
  EXPECT_EQ(KernelTotals({1, {{Kind::parallel_for, "on two threads", {2, 2}}}}).seconds_outside, 0);
}

TEST(TimeTrees, TopDownCountsNestedTimeInKokkosOnce) {
  const std::vector<TimeTreeRow> rows =
      top_down_view(TimeTrees::of_process(solver_profile(), 0), 0);
  ASSERT_EQ(rows.size(), 5U);
  EXPECT_EQ(rows[0].percent_of_run, 80);
  EXPECT_EQ(rows[0].percent_in_kokkos, 87.5);
  EXPECT_EQ(rows[0].percent_outside_children, 12.5);
  EXPECT_EQ(rows[0].kernels_per_second, 1.5);
  EXPECT_EQ(rows[3].name, R"("y"="Scalar" (CUDA->HOST))");
  EXPECT_EQ(rows[3].percent_in_kokkos, 100);
}

TEST(TimeTrees, BottomUpGivesOwnTimeToEachCaller) {
  std::vector<std::tuple<std::size_t, std::string, double, std::uint64_t>> rows;
  for (const TimeTreeRow& row : bottom_up_view(TimeTrees::of_process(solver_profile(), 12), 12)) {
    rows.emplace_back(row.depth, row.name, row.seconds, row.calls);
  }
  EXPECT_EQ(rows, (decltype(rows){{0, "Kokkos::Impl::zero", 4, 4},
                                  {1, "solve", 4, 4},
                                  {2, "solve", 4, 4},
                                  {0, "Kokkos::Impl::fill", 1.5, 2},
                                  {1, R"("y"="Scalar" (CUDA->HOST))", 1.5, 2},
                                  {2, "solve", 1.5, 2}}));
}

}  // namespace
}  // namespace kp
