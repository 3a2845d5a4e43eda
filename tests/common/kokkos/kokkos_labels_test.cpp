// The labels are those of Kokkos's sources, from 3.5 on.
#include "kokkos/kokkos_labels.hpp"

#include <gmock/gmock.h>

#include "model/kernel_table.hpp"

namespace kp {
namespace {

TEST(KokkosLabels, AnUnnamedFenceIsTheApplicationsOnlyIfAPublicClassRaisedIt) {
  for (const char* label :
       {"Kokkos::fence: Unnamed Global Fence", "Kokkos::Threads::fence: Unnamed Instance Fence",
        "Kokkos::Cuda::fence(): Unnamed Instance Fence",
        "Kokkos::Experimental::HPX::fence: Unnamed HPX Instance Fence",
        "Kokkos::ThreadsExec::fence: Unnamed Instance Fence", "Internal::wait",
        "KokkosBlas::dot"}) {
    EXPECT_EQ(origin_name(fence_origin(label)), "application") << label;
  }
  for (const char* label : {"Kokkos::ThreadsInternal::fence: Unnamed Instance Fence",
                            "Kokkos::CudaInternal::fence(): Unnamed Instance Fence",
                            "Kokkos::HIPInternal::fence: Unnamed Internal Fence",
                            "Kokkos::ThreadsExec::fence: Unnamed Global Fence",
                            "Kokkos::ThreadsExec::fence: Unnamed Static Fence"}) {
    EXPECT_EQ(origin_name(fence_origin(label)), "kokkos") << label;
  }
  EXPECT_EQ(origin_name(fence_origin("Bitset::deep_copy: fence after copy operation")), "copy");
}

TEST(KokkosLabels, AnUnnamedFenceInsideAKernelIsTheBackEnds) {
  const CallTree tree{{},
                      {0, Kind::parallel_for, "axpy", {}},
                      {1, Kind::fence, "Kokkos::Future::fence: Unnamed Instance Fence", {}},
                      {1, Kind::fence, "mine", {}}};
  EXPECT_EQ(origin_name(fence_origin(tree, 2)), "kokkos");
  EXPECT_EQ(origin_name(fence_origin(tree, 3)), "application");
}

TEST(KokkosLabels, TheKernelThatZeroesAViewHasNoRowOfItsOwn) {
  Profile profile;
  profile.tree = {{},
                  {0, Kind::parallel_for, "Kokkos::View::initialization [a] via memset", {1, 4}},
                  {1, Kind::parallel_for, "Kokkos::ZeroMemset via parallel_for", {1, 3}},
                  {0, Kind::parallel_for, "makes a View", {1, 2}},
                  {3, Kind::parallel_for, "Kokkos::View::initialization [b]", {1, 1}}};
  std::vector<std::string> labels;
  for (const KernelRow& row : flatten(profile).rows) labels.push_back(row.label);
  EXPECT_THAT(labels, testing::ElementsAre("Kokkos::View::initialization [a] via memset",
                                           "Kokkos::View::initialization [b]", "makes a View"));
}

TEST(KokkosLabels, ABackEndsBuffersAreScratchButAContainersViewsAreNot) {
  for (const char* label :
       {"Kokkos::SYCL::USMObjectMem", "Kokkos::Experimental::SYCL::USMObjectMem",
        "Kokkos::OpenMPTarget::m_uniquetoken_ptr", "Kokkos::Impl::HostThreadTeamData",
        "Kokkos::InternalScratchFlags", "Kokkos::thread_scratch", "Kokkos::UniqueToken::m_locks"}) {
    EXPECT_TRUE(is_kokkos_scratch(label)) << label;
  }
  for (const char* label : {"Kokkos::SortImpl::BinSortFunctor::bin_count", "Kokkos::MemoryPool",
                            "Kokkos::Random_XorShift64::state", "scratch", "SYCL::buffer"}) {
    EXPECT_FALSE(is_kokkos_scratch(label)) << label;
  }
}

TEST(KokkosLabels, ViewKernelsNameTheirView) {
  EXPECT_EQ(ViewKernel::parse("Kokkos::View::initialization [a[0]] via memset")->view, "a[0]");
  EXPECT_TRUE(
      ViewKernel::parse("Kokkos::View::initialization [Kokkos::View::destruction []]")->destroys);
  EXPECT_FALSE(ViewKernel::parse("Kokkos::View::initialization ["));
}

}  // namespace
}  // namespace kp
