#include <gmock/gmock.h>

#include "support/mock_kokkos.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

using testing::Contains;
using testing::Each;
using testing::HasSubstr;
using testing::Not;

Lines exported_symbols(const std::string& library) {
  return lines_of(
      Sandbox().run({"nm", "-DC", "--defined-only", "--format=just-symbols", library}).out);
}

TEST(SharedState, TwoToolsSeeTheSameOne) {
  const MockRun run(test_tool("state_probe_a") + ';' + test_tool("state_probe_b"),
                    [](MockKokkos& kokkos) { kokkos.parallel_for("work"); });
  const Lines lines = lines_of(run.out);
  ASSERT_EQ(lines.size(), 2U);
  EXPECT_THAT(lines[0],
              testing::MatchesRegex("probe-a state 0x[0-9a-f]+ thread 0x[0-9a-f]+ depth 1"));
  EXPECT_EQ(lines[1], replaced(lines[0], "probe-a", "probe-b"));
}

TEST(Exports, EachToolHasTheCallbacksAndNothingElse) {
  Lines callbacks;
#define KP_ADD_NAME(name, parameters, arguments) callbacks.emplace_back("kokkosp_" #name);
  KP_ABI_CALLBACKS(KP_ADD_NAME)
#undef KP_ADD_NAME
  ASSERT_THAT(callbacks, Not(Contains("kokkosp_request_values")));
  ASSERT_THAT(built_tools(), Contains(tool("kernel_timer")));
  for (const std::string& library : built_tools()) {
    Lines expected = callbacks;
    if (library == tool("autotuner")) {
      expected.insert(expected.end(), {"kokkosp_declare_input_type", "kokkosp_declare_output_type",
                                       "kokkosp_declare_optimization_goal", "kokkosp_begin_context",
                                       "kokkosp_request_values", "kokkosp_end_context",
                                       "kokkosp_kp_tune_tiles_v1"});
    }
    EXPECT_THAT(exported_symbols(library), testing::UnorderedElementsAreArray(expected)) << library;
  }
}

TEST(Exports, TheCoreHasOnlyOurOwnNames) {
  const Lines symbols = exported_symbols(tool("core"));
  EXPECT_THAT(symbols, Contains("kp::ToolsState::instance()"));
  EXPECT_THAT(symbols, Each(testing::ContainsRegex(
                           "^((vtable|typeinfo|typeinfo name) for |non-virtual thunk to )?kp::")));
}

TEST(Exports, TheSingleLibraryHasOneFunction) {
  EXPECT_THAT(exported_symbols(replaced(tool("core"), "libkp_core", "libkokkostools")),
              testing::ElementsAre("kp::linked_callback(char const*, char const*)"));
}

TEST(Libraries, ToolsNeedOnlyTheCoreAndTheLanguagesRuntime) {
  Lines libraries = built_tools();
  libraries.push_back(tool("core"));
  for (const std::string& library : libraries) {
    const std::string dynamic = Sandbox().run({"readelf", "--dynamic", library}).out;
    const Lines needed = lines_with(dynamic, "(NEEDED)");
    EXPECT_THAT(needed, Each(testing::ContainsRegex(
                            R"(\[(libkp_core|libstdc\+\+|libc\+\+|libgcc_s|libm\.|libc\.|libdl\.|)"
                            R"(libpthread|ld-linux|lib[a-z]+san))")))
        << library;
    EXPECT_THAT(needed, Contains(HasSubstr(library == tool("core") ? "libc." : "libkp_core")));
    // Initial-exec thread-local storage can make `dlopen` fail.
    EXPECT_THAT(dynamic, Not(HasSubstr("STATIC_TLS"))) << library;
  }
}

}  // namespace
}  // namespace kp::test
