#include "kokkos/names.hpp"

#include <gmock/gmock.h>

#include <set>

#include "base/text/name_pattern.hpp"
#include "base/text/units.hpp"
#include "cli/analysis/short_names.hpp"

namespace kp {
namespace {

TEST(Names, OnlyMangledTypeNamesAreDemangled) {
  for (const char* label :
       {"a",       "f",      "x",          "Si",       "Pi",     "St",     "N",      "2D",
        "3 steps", "a/f",    "/3Tag",      "Neighbor", "Z axis", "dx/dt",  "N4demo", "1D",
        "2nd",     "RK/2nd", "phase/3Tag", "1D/2D",    "4.6.1",  "5 loop", "6-point"}) {
    EXPECT_EQ(display_name(label), label);
  }
  EXPECT_EQ(display_name("N4demo5ScaleE/N4demo5TwiceE"), "demo::Scale/demo::Twice");
  EXPECT_EQ(display_name("N2ns2FnE/3Tag"), "ns::Fn/Tag");
  EXPECT_EQ(display_name("1F/1T"), "F/T");
  EXPECT_EQ(display_name("7functor"), "functor");
  EXPECT_EQ(display_name("Z4mainEUliE_"), "main::{lambda(int)#1}");
  EXPECT_EQ(display_name("St4plusIiE"), "std::plus<int>");
  EXPECT_EQ(display_name(""), "(unnamed)");
}

TEST(Names, SpacesFallIntoFamilies) {
  EXPECT_EQ(space_family("Host"), "HOST");
  EXPECT_EQ(space_family("HostPinned"), "HostPinned");
  EXPECT_EQ(space_family("CudaHostPinned"), "CUDA");
  EXPECT_EQ(space_family("HIPManaged"), "HIP");
  EXPECT_EQ(space_family("SYCLDeviceUSM"), "SYCL");
  EXPECT_EQ(space_family("OpenMPTargetSpace"), "OpenMPTarget");
}

TEST(Names, InDoubtALabelIsTheUsers) {
  for (const char* label :
       {"", "axpy", "CommMPI::halo_update_self", "Kokkos::Sort::Copy", "axpy<double>", "read/write",
        "Solver::step/inner", "dx/dt", "Kokkos::View::initialization [a::b/c::d]"}) {
    EXPECT_FALSE(is_type_name(label)) << label;
  }
  for (const char* label : {"N2ns2FnE", "main(int, char**)::<lambda(int)>",
                            "(lambda at app.cpp:3:9)", "Force/TagCompute<0, 1>", "ns::Fn/ns::Twice",
                            "Fn/Fn::Twice", "CombinedFunctorReducer<KinE, R, void>"}) {
    EXPECT_TRUE(is_type_name(label)) << label;
  }
}

TEST(ShortNames, KeepWhatAPersonLooksFor) {
  EXPECT_THAT(short_names({"fits::as<it, is>",
                           "Kokkos::View::initialization [Neighbor2D::new_maxneighs] via memset",
                           "SPARTA_NS::UpdateKokkos/SPARTA_NS::TagUpdateMove<3, 0, 0, 0, 0>",
                           "CombinedFunctorReducer<ns::Collide, FunctorAnalysis<REDUCE, "
                           "Kokkos::RangePolicy<ns::TagOne<0> >, "
                           "ns::Collide, double>::Reducer, void>/ns::TagOne<0>"},
                          48),
              testing::ElementsAre("fits::as<it, is>", "View init [Neighbor2D::new_maxneighs]",
                                   "UpdateKokkos/TagUpdateMove<3, 0, 0, 0, 0>",
                                   "ns::Collide/ns::TagOne<0>"));
}

TEST(ShortNames, InLittleRoomKeepTheTagAndTheViewsOwnName) {
  EXPECT_THAT(
      short_names({"SPARTA_NS::UpdateKokkos/SPARTA_NS::TagUpdateMove<3, 0>",
                   "Kokkos::View::initialization [Kokkos::Random_XorShift64::locks] via memset"},
                  28),
      testing::ElementsAre("Updat.../TagUpdateMove<3, 0>", "View init [locks]"));
}

// The first forms are those of nvcc 13.0, demangled and as Kokkos 4.5 and later read them.
TEST(ShortNames, GiveTheUsersFunctionAndTheLambdasNumber) {
  const std::string launch = "void Kokkos::Impl::cuda_parallel_launch_local_memory<Kokkos::Impl::";
  const std::string policy = "Kokkos::RangePolicy<Kokkos::Cuda, Kokkos::Impl::IsGraphKernelTag>";
  const std::string diffuse =
      "__nv_hdl_wrapper_t<false, false, false, __nv_dl_tag<void (*)(app::State&), &app::diffuse, "
      "2u>, void (int), Kokkos::View<double*> >";
  const std::vector<std::pair<std::string, std::string>> cases{
      {diffuse, "app::diffuse::{lambda#2}"},
      {"__nv_dl_wrapper_t<__nv_dl_trailing_return_tag<void (*)(app::State&), app::diffuse, int, 3> "
       ">",
       "app::diffuse::{lambda#3}"},
      {"__nv_dl_wrapper_t<__nv_dl_tag<void (*)(double, int), &(void app::fill<double>(double, "
       "int)), 1u>>",
       "app::fill<double>::{lambda#1}"},
      {"__nv_dl_wrapper_t<__nv_dl_tag<void (app::Mesh<int>::*)() const, &(app::Mesh<int>::step() "
       "const), 1u>>",
       "app::Mesh<int>::step::{lambda#1}"},
      {"__nv_dl_wrapper_t<__nv_dl_tag<void (*)(), &(anonymous namespace)::hidden, 1u>>",
       "(anonymous namespace)::hidden::{lambda#1}"},
      {"__nv_dl_wrapper_t<__nv_dl_tag<void (*)(), &a_long_namespace::and_another::advance, 12u>>",
       "advance::{lambda#12}"},
      {"CombinedFunctorReducer<" + diffuse + ", Reducer, void>", "app::diffuse::{lambda#2}"},
      {launch + "ParallelFor<main::{lambda(int)#3}, " + policy + "> >(Driver)",
       "main::{lambda(int)#3}"},
      {launch + "ParallelReduce<Kokkos::Impl::CombinedFunctorReducer<" + diffuse + ", R, void>, " +
           policy + ">, 128u, 1u>(Driver)",
       "app::diffuse::{lambda#2}"},
      {"app::advance(app::State&, app::Parameters const&, double)::{lambda(int)#2}",
       "advance(...)::{lambda(...)#2}"},
      {"void cub::radix_sort::DeviceRadixSortOnesweepKernel<cub::Policy1000, int>(int*, int*)",
       "DeviceRadixSortOnesweepKernel<...>(...)"}};
  for (const auto& [name, expected] : cases) EXPECT_EQ(short_names({name}, 42).front(), expected);
}

TEST(ShortNames, DifferentNamesStayDifferentAndFit) {
  const std::string padding(200, 'p');
  std::vector<std::string> names{"Apply<" + padding + ", float>", "Apply<" + padding + ", double>",
                                 "Apply<...>"};
  std::string accents;
  for (int index = 0; index < 100; ++index) accents += "\xc3\xa9";
  for (int index = 0; index < 300; ++index) {
    names.push_back(accents + std::to_string(index) + accents);
    names.push_back("n" + std::to_string(index % 20) + "::" + padding + "::m" +
                    std::to_string(index / 20) + "::Same");
    names.push_back(std::string(static_cast<std::size_t>(index), '<') + std::string(30, '>'));
  }
  for (const std::size_t width : {24U, 41U}) {
    const std::vector<std::string> shown = short_names(names, width);
    EXPECT_EQ(std::set(shown.begin(), shown.end()).size(), names.size());
    EXPECT_THAT(shown[0], testing::EndsWith(" [float]"));
    EXPECT_EQ(shown[2], "Apply<...>");
    for (const std::string& name : shown) {
      EXPECT_LE(name.size(), width) << name;
      EXPECT_EQ(std::count(name.begin(), name.end(), '\xc3'),
                std::count(name.begin(), name.end(), '\xa9'));
    }
  }
}

TEST(NamePattern, RefusesACountThatWouldOverflowButNoOtherNumber) {
  for (const char* pattern :
       {"a{4294967297}", "a{1,4294967297}", R"((a)\4294967297)", R"(\c\{4294967297})"}) {
    EXPECT_THAT([&] { return NamePattern(pattern, NamePattern::Covers::whole); },
                testing::ThrowsMessage<std::invalid_argument>(
                    testing::EndsWith("4294967297 is too large a number")));
  }
  const NamePattern digits(R"(a{2}4294967297\{4294967297\}\\4294967297)",
                           NamePattern::Covers::whole);
  EXPECT_EQ(digits.matches(R"(aa4294967297{4294967297}\4294967297)"), true);
  EXPECT_THROW(NamePattern("a\\", NamePattern::Covers::whole), std::invalid_argument);
}

TEST(Units, HaveThreeSignificantDigits) {
  EXPECT_EQ(seconds_text(0.0123456), "12.3 ms");
  EXPECT_EQ(seconds_text(0.9996), "1.00 s");
  EXPECT_EQ(seconds_text(604800), "604800 s");
  EXPECT_EQ(bytes_text(std::uint64_t{160'890'296}), "153 MiB");
  EXPECT_EQ(bytes_text(std::uint64_t{8}), "8 B");
  EXPECT_EQ(counted(1'234'567, "call"), "1,234,567 calls");
}

}  // namespace
}  // namespace kp
