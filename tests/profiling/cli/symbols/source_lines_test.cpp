#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>

#include "cli/analysis/sites.hpp"
#include "cli/symbols/resolve.hpp"
#include "formats/profile_json.hpp"
#include "record/code_map.hpp"
#include "support/sandbox.hpp"

namespace kp::test {
namespace {

using testing::_;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using testing::StartsWith;

/// `file:line` of the line that is marked `at: <mark>`.
std::string planted(const std::string& mark, const std::string& file = "planted_places.cpp") {
  const std::string text = read_file(source_path("tests/profiling/cli/symbols/" + file));
  const std::string before = text.substr(0, text.find("// at: " + mark + '\n'));
  return file + ':' + std::to_string(1 + std::count(before.begin(), before.end(), '\n'));
}

/// Those of the View `label`, and of all nodes whose name starts with it.
std::vector<SiteRow> rows_of(const Profile& profile, const std::string& label) {
  Sites sites = profile.views.count(label) > 0 ? profile.views.at(label).sites : Sites();
  for (const CallNode& node : profile.tree) {
    if (report_name(node).rfind(label, 0) == 0) sites += node.sites;
  }
  return SiteNames(profile).rows(sites);
}

/// `file:line`, or else the function.
std::vector<std::string> places_of(const Profile& profile, const std::string& label) {
  std::vector<std::string> places;
  for (const auto& [place, share] : rows_of(profile, label)) {
    const std::string file(file_name_of(place.file));
    places.push_back(file.empty() ? place.function : file + ':' + std::to_string(place.line));
  }
  return places;
}

class PlantedPlaces : public testing::Test {
 protected:
  void install(const std::string& variant) const {
    std::filesystem::remove(app_);
    std::filesystem::copy_file(test_program("kp_planted_" + variant), app_);
  }
  Outcome shell(const std::string& script) const {
    Outcome outcome = folder_.run({"sh", "-ec", script}, {{"KP", program("kp")},
                                                          {"OBJCOPY", KP_OBJCOPY},
                                                          {"PROFILE", tool("profile")},
                                                          {"OMP_NUM_THREADS", "1"}});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome;
  }
  Profile stored() const { return from_profile_json(folder_.read(".kp.json")).value(); }
  Profile recorded(const std::string& variant) const {
    install(variant);
    shell("KOKKOS_TOOLS_LIBS=$PROFILE KOKKOS_PROFILE_LIBRARY=$PROFILE ./app");
    return stored();
  }

  static void expect_planted_lines(const Profile& profile) {
    for (const auto& [label, mark] :
         std::map<std::string, std::string>{{"from", "allocation"},
                                            {"Kokkos::View::initialization [from]", "allocation"},
                                            {"plain", "kernel"},
                                            {"to (Host) <- from", "copy"},
                                            {"wait", "fence"},
                                            {"in lambda", "lambda"},
                                            {"wrapped 2", "wrapped"},
                                            {"y", "loop"}}) {
      EXPECT_THAT(places_of(profile, label), ElementsAre(planted(mark))) << label;
    }
    EXPECT_EQ(rows_of(profile, "plain").at(0).place.function, "app::plain_calls");
    ASSERT_THAT(places_of(profile, "shared"), ElementsAre(planted("often"), planted("seldom")));
    EXPECT_NEAR(rows_of(profile, "shared")[0].share, 0.75, 1e-3);
  }

  Sandbox folder_;
  std::string app_ = folder_.path("app");
};

// Label: kokkos
TEST_F(PlantedPlaces, ARunKeepsTheirLinesWhenTheProgramIsGone) {
  install("optimized");
  shell("$KP run -- ./app; rm app");
  expect_planted_lines(stored());
}

TEST_F(PlantedPlaces, KpRunsWithoutLibdwAndLinesCanBeAddedLater) {
  if (std::filesystem::path(KP_LIBDW_FILE).is_absolute()) GTEST_SKIP() << "libdw cannot be hidden";
  install("optimized");
  const Outcome run = shell(
      "mkdir broken; touch broken/libdw.so.1; "
      "export LD_LIBRARY_PATH=$PWD/broken:$LD_LIBRARY_PATH; "
      "$KP run -o run -- ./app 2>&1; $KP report --all run");
  EXPECT_THAT(run.out, HasSubstr("this machine lacks libdw.so.1"));
  EXPECT_THAT(run.out, HasSubstr("plain"));
  shell("$KP resolve run; mv run/*.kp.json .");
  expect_planted_lines(stored());
}

// Label: kokkos
TEST_F(PlantedPlaces, ResolveAddsTheirLinesAndChangesNothingElse) {
  EXPECT_THAT(recorded("unoptimized").code.lines, IsEmpty());
  const std::string before = folder_.read(".kp.json");
  shell("$KP report .");
  EXPECT_EQ(folder_.read(".kp.json"), before);

  EXPECT_EQ(shell("chmod 640 *.kp.json; $KP resolve .; stat -c %a *.kp.json").out,
            "Added source lines to 1 of 1 file.\n640\n");
  EXPECT_THAT(folder_.read(".kp.json"), StartsWith(before.substr(0, before.rfind("\n}"))));
  expect_planted_lines(stored());
  EXPECT_EQ(shell("$KP resolve .").out, "Added source lines to 0 of 1 file.\n");
  EXPECT_THAT(folder_.files(), SizeIs(2));
}

TEST_F(PlantedPlaces, AProfileStaysWholeIfItsLinesCannotBeWritten) {
  recorded("optimized");
  const std::string before = folder_.read(".kp.json");
  EXPECT_THAT(shell("(trap '' XFSZ; ulimit -f 1; $KP resolve . 2>&1 || echo status $?) | cat").out,
              testing::ContainsRegex("not stored: File too large.*status 2"));
  EXPECT_EQ(folder_.read(".kp.json"), before);
  EXPECT_THAT(folder_.files(), SizeIs(2));
}

TEST_F(PlantedPlaces, WithoutDebugInformationTheyAreFunctions) {
  const Profile unresolved = recorded("unoptimized");
  shell("$OBJCOPY --only-keep-debug app app.debug; $OBJCOPY --strip-debug app");
  Profile profile = unresolved;
  EXPECT_THAT(resolve_lines(profile), testing::Not(testing::Contains(HasSubstr(app_))));
  EXPECT_THAT(places_of(profile, "from"), ElementsAre("app::plain_calls"));
  EXPECT_THAT(places_of(profile, "wrapped 2"), ElementsAre("app::wrapped_calls"));
  EXPECT_THAT(places_of(profile, "y"), ElementsAre("app::several_labels"));

  shell("$OBJCOPY --strip-all --add-gnu-debuglink=app.debug app");
  resolve_lines(profile = unresolved);
  expect_planted_lines(profile);
}

TEST_F(PlantedPlaces, ARebuiltProgramOrAnyOtherFileGivesNoLines) {
  Profile profile = recorded("optimized");
  install("unoptimized");
  EXPECT_THAT(resolve_lines(profile), ElementsAre(testing::ContainsRegex("another build.*/app")));
  EXPECT_THAT(places_of(profile, "plain"), IsEmpty());

  for (const std::string make : {":", "mkfifo app", "mkdir app", "ln -s /dev/zero app",
                                 "echo text >app", "head -c 100 $KP >app"}) {
    shell("rm -rf app; " + make);
    EXPECT_THAT(resolve_lines(profile), ElementsAre(HasSubstr("/app."))) << make;
    EXPECT_THAT(places_of(profile, "plain"), IsEmpty()) << make;
  }
}

TEST_F(PlantedPlaces, LibrariesThatComeAndGoHaveTheirOwnLines) {
  install("optimized");
  shell("mkdir -p a/b; cp " + test_tool("planted_first") + " a/b/1.so; cp " +
        test_tool("planted_second") + " a/2.so; touch -t 202001010000 a/2.so; cd a/b; " +
        "KOKKOS_TOOLS_LIBS=$PROFILE KOKKOS_PROFILE_LIBRARY=$PROFILE ../../app ./1.so ./2.so");
  Profile profile = stored();
  resolve_lines(profile);
  const std::string source = "planted_library.cpp";
  EXPECT_THAT(places_of(profile, "library 1"), ElementsAre(planted("first", source)));
  EXPECT_THAT(places_of(profile, "library 2"), ElementsAre(planted("second", source)));

  // They have no build id, so only the time of writing shows a new build.
  shell("touch a/2.so");
  EXPECT_THAT(resolve_lines(profile = stored()), ElementsAre(HasSubstr("/a/2.so")));
  EXPECT_THAT(places_of(profile, "library 1"), ElementsAre(_));
  EXPECT_THAT(places_of(profile, "library 2"), IsEmpty());
}

TEST(SampledFunction, IsNamedFromAnyAddressInIt) {
  CodeMap code;
  const auto start = reinterpret_cast<std::uintptr_t>(&places_of);
  const std::string label = code.function_at(start);
  EXPECT_EQ(code.function_at(start + 8), label);
  EXPECT_NE(code.address_at(start + 8), label);
  EXPECT_EQ(code.function_at(1), "");

  Measurements profile;
  profile.code.modules = code.modules();
  profile.tree.push_back({0, Kind::function, label, {}});
  EXPECT_EQ(SiteNames(profile).function_name(label), "(in kp_symbols_tests)");
  EXPECT_THAT(resolve_lines(profile), IsEmpty());
  EXPECT_EQ(SiteNames(profile).function_name(label), "kp::test::places_of");
  EXPECT_EQ(SiteNames(profile).function_name("(other functions)"), "(other functions)");
}

}  // namespace
}  // namespace kp::test
