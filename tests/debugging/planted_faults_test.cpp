// Label of every test: kokkos
#include <gmock/gmock.h>

#include <filesystem>

#include "base/text/strings.hpp"
#include "support/sandbox.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class PlantedFaults : public testing::Test {
 protected:
  void SetUp() override {
    if (KP_HAS_LINES == 0 || is_emulated()) GTEST_SKIP() << "It needs the program resolve-stacks";
  }

  static Outcome run(const std::string& fault, Environment environment = {}) {
    // Every Kokkos reads this variable.
    environment.emplace("KOKKOS_PROFILE_LIBRARY", tool("view_check"));
    Outcome outcome = Sandbox().run({test_program("kp_planted_faults"), fault}, environment);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out, HasSubstr("ran to its end"));
    EXPECT_THAT(outcome.err, testing::Not(HasSubstr("cannot check")));
    return outcome;
  }

  /// The place of the line that ends with that comment.
  static std::string at(const std::string& comment) {
    const Lines lines = lines_of(read_file(source_path("tests/debugging/planted_faults.cpp")));
    std::size_t index = 0;
    while (!ends_with(lines.at(index), "// " + comment)) ++index;
    return "at planted_faults.cpp:" + std::to_string(index + 1) + ' ';
  }
};

TEST_F(PlantedFaults, NanInADoubleAndInAFloatView) {
  for (const std::string type : {"double", "float"}) {
    const std::string err = run(type).err;
    EXPECT_THAT(err,
                HasSubstr("the first NaN was written by kernel \"sound\" (call 31, launch 95)\n"
                          "    in region step > eos\n    " +
                          at("sound")));
    EXPECT_THAT(err, HasSubstr("of " + type + "s) has 10 NaNs, the first at index 990\n" +
                               "    allocated " + at("speed")));
    EXPECT_THAT(lines_with(err, ", by "),
                testing::ElementsAre(ContainsRegex("\"speed\".*10 NaNs, by kernel \"sound\""),
                                     ContainsRegex("\"flux\".*\"advect\" .call 31, launch 96")));
  }
}

TEST_F(PlantedFaults, PlaceIsTheProgramsWhereverKpsLibrariesWereFound) {
  const std::filesystem::path library = tool("view_check");
  const std::string same_folder = library.parent_path() / ".." / library.parent_path().filename();
  const Sandbox elsewhere;
  const std::string copy = elsewhere.path("copy.so");
  std::filesystem::copy_file(library, copy);
  for (const std::string& loaded : {library.string(), copy}) {
    EXPECT_THAT(
        run("double", {{"KOKKOS_PROFILE_LIBRARY", loaded}, {"LD_LIBRARY_PATH", same_folder}}).err,
        HasSubstr("in region step > eos\n    " + at("sound")));
  }
}

TEST_F(PlantedFaults, UninitializedRead) {
  const std::string err = run("uninitialized").err;
  EXPECT_THAT(err, HasSubstr("uninitialized memory was first used by kernel \"scale\" (call 1, "
                             "launch 3)\n    " +
                             at("scale")));
  EXPECT_THAT(err, ContainsRegex("\"output\".* 1 value from uninitialized memory, at index 500\n"));
  EXPECT_THAT(err, HasSubstr("computed from uninitialized memory of View \"input\"\n"));
}

TEST_F(PlantedFaults, UseAfterFree) {
  const std::string err = run("freed").err;
  EXPECT_THAT(err, HasSubstr("freed memory was first used by kernel \"gather\" (call 1, launch 3)\n"
                             "    " +
                             at("gather")));
  EXPECT_THAT(err, HasSubstr("100 values from freed memory, the first at index 900\n"));
  EXPECT_THAT(err, HasSubstr("computed from freed memory of View \"temporary\"\n"));
}

TEST_F(PlantedFaults, HostCodeIsNotTakenForTheNextLaunch) {
  const std::string err = run("host").err;
  EXPECT_THAT(err, HasSubstr("written by host code before the deep copy to \"field\" from "
                             "\"boundary\" (call 1, launch 3)\n    " +
                             at("upload")));
  EXPECT_THAT(err, HasSubstr("\"boundary\" (Host, 7.81 KiB of doubles) has 1 NaN, at index 7\n"));
  EXPECT_THAT(err, ContainsRegex("\"field\" .*: 1 NaN, by the deep copy"));
}

TEST_F(PlantedFaults, IntegersAndUnwrittenViewsAreNoFinding) {
  const Outcome outcome = run("none");
  EXPECT_THAT(outcome.err, testing::Not(HasSubstr("view-check")));
  EXPECT_THAT(outcome.out, HasSubstr("sum 124750\n"));
  EXPECT_THAT(outcome.out, HasSubstr("view-check found nothing"));
}

TEST_F(PlantedFaults, SparseSearchPrintsTheCommandThatFindsTheKernel) {
  const std::string err = run("double", {{"KOKKOS_TOOLS_CHECK_EVERY", "50"}}).err;
  EXPECT_THAT(err, HasSubstr("written by one of launches 52 to 101 or the host code around them"));
  EXPECT_THAT(err,
              ContainsRegex("    KOKKOS_TOOLS_CHECK_START=51 KOKKOS_TOOLS_CHECK_EVERY=1 kp run "
                            "-t view-check -- .*kp_planted_faults'? double\n"));
  EXPECT_THAT(run("double", {{"KOKKOS_TOOLS_CHECK_START", "51"}}).err,
              HasSubstr("NaN was written by kernel \"sound\" (call 31, launch 95)"));
}

}  // namespace
}  // namespace kp::test
