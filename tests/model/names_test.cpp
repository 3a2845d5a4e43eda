#include "text/names.hpp"

#include <gmock/gmock.h>

#include <set>

#include "model/analysis/short_names.hpp"
#include "model/units.hpp"
#include "text/name_pattern.hpp"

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
    EXPECT_THAT(shown[0], testing::HasSubstr("float"));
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
