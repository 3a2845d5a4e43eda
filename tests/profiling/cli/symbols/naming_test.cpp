#include <gmock/gmock.h>

#include "cli/analysis/sites.hpp"
#include "cli/symbols/readable_name.hpp"
#include "cli/symbols/resolve.hpp"
#include "formats/code_json.hpp"

namespace kp::test {
namespace {

TEST(ReadableName, HasOnlyTheScopesAndTheName) {
  for (const auto& [symbol, name] : std::map<std::string, std::string>{
           {"main.cold", "main"},
           {"memcpy@@GLIBC_2.14", "memcpy"},
           {"_ZNK5hydro5Hydro6FluxesEi.isra.0", "hydro::Hydro::Fluxes"},
           {"_Z4makeIiEN6Kokkos4ViewIPdEET_", "make"},
           {"_ZN12_GLOBAL__N_14nameB5cxx11Ev", "name"},
           {"_ZZ4stepiENKUliE_clEi", "step::{lambda#1}::operator()"},
           {"_ZN3applsIiEEvRSoT_", "app::operator<<"},
           {"_ZN3appneISt6vectorIiEEEbT_", "app::operator!="},
           {"_ZN3app9operatorsEv", "app::operators"},
           {"_Znam", "operator new[]"},
           {"_Z1fILi1EENSt9enable_ifIXltT_Li2EEvE4typeEv", "f"},
           {"_ZN6Kokkos4Impl3runI" + std::string(2000, 'i') + "EEvv", "Kokkos::Impl::run"},
           {"_Z99x", "_Z99x"}}) {
    EXPECT_EQ(readable_name(symbol), name);
  }
}

class Launches : public testing::Test {
 protected:
  /// Returns the kernel's node.
  std::size_t launch(const std::string& label, const std::vector<SourceLine>& frames) {
    const std::string stack = encode_stack({{"m", job_.tree.size()}});
    job_.code.lines[stack] = frames;
    job_.tree.push_back({0, Kind::parallel_for, label, {}});
    job_.tree.back().sites.add(stack, 1);
    return job_.tree.size() - 1;
  }
  std::uint32_t line_of(std::size_t node) const {
    return SiteNames(job_).rows(job_.tree[node].sites).at(0).place.line;
  }
  static SourceLine caller(std::uint32_t line) { return {"step", "app.cpp", line}; }

  Profile job_;
};

TEST_F(Launches, AWrappersOverloadsAreSkippedButNotItsOwnKernel) {
  const SourceLine wrapper{"par_for", "app.hpp", 10};
  const std::size_t first = launch("a", {wrapper, caller(1)});
  launch("b", {wrapper, caller(2)});
  EXPECT_EQ(line_of(first), 10U);
  launch("c", {wrapper, caller(3)});
  EXPECT_EQ(line_of(first), 1U);
  EXPECT_EQ(line_of(launch("d", {{"par_for_outer", "app.hpp", 20}, caller(4)})), 4U);
  EXPECT_EQ(line_of(launch("check", {{"par_for", "app.hpp", 11}, caller(3)})), 11U);
  EXPECT_EQ(line_of(launch("e", {{"fill", "app.hpp", 30}, caller(5)})), 30U);
}

TEST_F(Launches, ALoopOverLabelsIsNoWrapperThoughCallersWereSampledOnce) {
  const SourceLine loop{"sweeps", "app.cpp", 10};
  std::uint32_t other_caller = 1;
  for (const char* label : {"x", "y", "z"}) {
    launch(label, {loop, caller(1)});
    launch(label, {loop, caller(++other_caller)});
  }
  EXPECT_EQ(line_of(1), 10U);
}

TEST_F(Launches, CallsFromUnknownPlacesKeepTheirShare) {
  Sites& sites = job_.tree[launch("a", {caller(1)})].sites;
  for (const char* stack : {"(other places)", "unlisted:10", "m:zz"}) sites.add(stack, 1);
  EXPECT_THAT(resolve_lines(job_), testing::IsEmpty());
  EXPECT_THAT(SiteNames(job_).rows(sites),
              testing::ElementsAre(testing::Field(&SiteRow::share, 0.25)));
}

TEST(StoredLines, ReplaceThoseBeforeAndAreCheckedOnReading) {
  const SourceLines one{{"m:1", {{"f", "a.cpp", 1}}}};
  const SourceLines two{{"m:1", {{"f", "a.cpp", 1}}}, {"m:2", {{"g", "", 0, 2}}}};
  const std::string bare = "{\n \"modules\": []\n}\n";
  std::string text = with_source_lines(with_source_lines(bare, {}, one), one, two);
  EXPECT_EQ(text, with_source_lines(bare, {}, two));
  const auto read = [&] { return json_input::parse_and(text, "lines", read_code_table).lines; };
  EXPECT_EQ(read().at("m:2").at(0).offset, 2U);
  text.replace(text.find("\"m:2\",1"), 7, "\"m:2\",2");
  EXPECT_THROW(read(), FormatError);
}

}  // namespace
}  // namespace kp::test
