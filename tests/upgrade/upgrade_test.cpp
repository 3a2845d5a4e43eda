// Libraries from different builds of kp in one process.
#include <dlfcn.h>
#include <gmock/gmock.h>

#include <filesystem>

#include "support/mock_kokkos.hpp"
#include "support/reports.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

void one_kernel(MockKokkos& kokkos) { kokkos.parallel_for("work"); }

TEST(Upgrade, ToolBuiltAgainstTheFirstReleasesHeadersWorksAtAnyPlace) {
  const std::string own = test_tool("released_own_tool");
  for (const std::string& list : {own, own + ';' + tool("profile"), tool("profile") + ';' + own}) {
    const MockRun run(list, [](MockKokkos& kokkos) {
      kokkos.parallel_for("N2ns5OuterE", [&] { kokkos.parallel_for("inner"); });
    });
    EXPECT_THAT(run.out, testing::ContainsRegex("Slowest launch: ns::Outer, [0-9]+ us\n"));
    EXPECT_EQ(run.err, "");
  }
}

TEST(Upgrade, BuiltInToolOfAnotherBuildSaysSoOnceAndTheOthersRun) {
  for (const char* name : {"other_build", "released_timer"}) {
    const std::string other = test_tool(name);
    const std::string stack = tool("space_time_stack");
    for (const std::string& list : {other + ';' + stack, stack + ';' + other}) {
      const MockRun run(list, one_kernel, {}, MockOptions::no_threshold());
      EXPECT_EQ(run.status, 0);
      EXPECT_THAT(lines_of(run.err),
                  ElementsAre(HasSubstr("cannot start: it is from another build of kp")));
      EXPECT_THAT(run.out, AllOf(Not(HasSubstr("High Water Mark")), Not(HasSubstr("made"))));
      EXPECT_EQ(calls_of(top_down_rows(run.out)), (Calls{{"work [for]", 1}}));
    }
  }
}

TEST(Upgrade, OutsideToolMayHaveTheNameOfABuiltInOne) {
  EXPECT_EQ(MockRun(test_tool("namesake_of_timer"), one_kernel).out, "made\n");
}

TEST(Upgrade, ModuleOfAnotherBuildIsNotUsed) {
  const Sandbox installation;
  std::filesystem::create_directory(installation.path("kp"));
  std::filesystem::copy_file(tool("core"), installation.path("libkp_core.so"));
  std::filesystem::copy_file(test_tool("foreign_probe_a"), installation.path("kp/cuda.so"));
  const Outcome run = installation.fork({{"KOKKOS_TOOLS_LIBS", tool("profile")}}, [&] {
    if (dlopen(installation.path("libkp_core.so").c_str(), RTLD_NOW) == nullptr) return;
    MockKokkos kokkos(MockOptions::gpu());
    kokkos.initialize();
    one_kernel(kokkos);
  });
  EXPECT_THAT(lines_of(run.err), ElementsAre(HasSubstr("cuda.so: it is from another build of kp")));
}

}  // namespace
}  // namespace kp::test
