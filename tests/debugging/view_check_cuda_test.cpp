// view-check on a stand-in for the CUDA driver.
#include <gmock/gmock.h>

#include <cmath>

#include "debugging/checked_run.hpp"
#include "debugging/stand_in_cuda.hpp"

namespace kp::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

void move_to_gpu(MockView& view, bool is_from_pool = false) {
  view.address = cuda::add_allocation(view.storage.data(), view.block_bytes(), is_from_pool);
  view.space = "Cuda";
}

TEST(ViewCheckOnCuda, WaitsForKernelsAndFindsTheGpusNans) {
  constexpr std::size_t words = 600'000;  // More than one copy takes.
  const CheckedRun run(
      [](MockKokkos& kokkos) {
        MockView doubles("doubles", words);
        MockView floats("floats", 100);
        move_to_gpu(doubles, true);
        move_to_gpu(floats);
        doubles.allocate(kokkos);
        floats.allocate(kokkos);
        require(std::isnan(doubles.get<double>(words - 17)));
        floats.fill(1.5F);
        kokkos.parallel_for("a",
                            [&] { cuda::write_later(doubles.words() + words - 1, hardware_nan); });
        kokkos.parallel_for("b",
                            [&] { cuda::write_later(floats.words() + 4, 0x7fffffff3f800000); });
        cuda::write_later(floats.words(), 0);  // It must arrive before the poison.
        floats.free(kokkos);
        doubles.free(kokkos);
        require(std::isnan(floats.get<double>(0)) && cuda::context_depth() == 0);
      },
      {{"KOKKOS_TOOLS_GLOBALFENCES", "off"}}, MockOptions::gpu());
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.err, HasSubstr("has 1 NaN, at index 599999\n"));
  EXPECT_THAT(run.spread(), ElementsAre(HasSubstr("\"doubles\" (Cuda): 1 NaN, by kernel \"a\""),
                                        HasSubstr("\"floats\" (Cuda): 1 NaN, by kernel \"b\"")));
}

TEST(ViewCheckOnCuda, EmptyViewCostsNoMessage) {
  const CheckedRun run(
      [](MockKokkos& kokkos) {
        MockView empty("empty", 0);
        move_to_gpu(empty);
        empty.allocate(kokkos);
        kokkos.parallel_for("work");
        empty.free(kokkos);
      },
      {}, MockOptions::gpu());
  EXPECT_EQ(run.err, "");
}

TEST(ViewCheckOnCuda, FencesOnlyForCheckedLaunchesAndNeverWhereThatHangs) {
  const CheckedRun sparse(steps(20, 99), {{"KOKKOS_TOOLS_CHECK_EVERY", "10"}}, MockOptions::gpu());
  EXPECT_EQ(sparse.tool_fences, 2);
  const CheckedRun nested(
      [](MockKokkos& kokkos) {
        kokkos.parallel_for("on the GPU");
        kokkos.parallel_for(
            "outer", [&] { steps(2, 2)(kokkos); }, serial_device);
      },
      {}, MockOptions::gpu());
  EXPECT_EQ(nested.status, 0);
  EXPECT_THAT(nested.err, HasSubstr("by kernel \"step\" (call 2, launch 4)"));
}

TEST(ViewCheckOnCuda, DriverErrorCostsOneMessageAndHostChecksGoOn) {
  const CheckedRun run(
      [](MockKokkos& kokkos) {
        MockView view("on the GPU", 100);
        move_to_gpu(view);
        view.allocate(kokkos);
        kokkos.parallel_for("crash", cuda::fail_from_now_on);
        steps(3, 2)(kokkos);
        view.free(kokkos);
        require(cuda::context_depth() == 0);
      },
      {}, MockOptions::gpu());
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(lines_with(run.err, "CUDA error 700"), testing::SizeIs(1));
  EXPECT_THAT(run.err, HasSubstr("by kernel \"step\" (call 2"));
  EXPECT_THAT(run.err, Not(HasSubstr("switched off")));
}

}  // namespace
}  // namespace kp::test
