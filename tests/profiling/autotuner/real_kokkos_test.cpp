// Label of every test: kokkos
#include <gmock/gmock.h>

#include "support/reports.hpp"
#include "support/sandbox.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

Outcome run_tuned_app(const Sandbox& folder, const char* mode, const std::string& list,
                      bool tunes_internals = false) {
  std::vector<std::string> command{test_program("kp_tuned_app"), mode};
  if (tunes_internals) command.emplace_back("--kokkos-tune-internals");
  Environment environment{{"OMP_PROC_BIND", "false"}, {"OMP_NUM_THREADS", "2"}};
  if (!list.empty()) {
    environment[KP_KOKKOS_VERSION < 307 ? "KOKKOS_PROFILE_LIBRARY" : "KOKKOS_TOOLS_LIBS"] = list;
  }
  return folder.run(command, environment);
}

TEST(TunedHeader, IsPlainKokkosWithNoTuner) {
  const Sandbox folder;
  EXPECT_EQ(run_tuned_app(folder, "header", "").out, "All results are right.\n");
  EXPECT_THAT(folder.files(), IsEmpty());
}

TEST(TunedHeader, SettlesWithEveryResultRightAndStartsTunedNextTime) {
  const Sandbox folder;
  const Outcome first = run_tuned_app(folder, "header", tool("autotuner"), true);
  EXPECT_EQ(first.status, 0) << first.out;
  EXPECT_EQ(first.err, "");
  EXPECT_THAT(first.out, HasSubstr("square (for 70x70; "));
  EXPECT_THAT(first.out, HasSubstr("reducer (reduce 100x100; "));
  EXPECT_THAT(first.out, Not(testing::ContainsRegex("given|empty|from the cache")));
  EXPECT_THAT(lines_with(first.out, "in the source: Kokkos::MDRangePolicy"), SizeIs(8));

  const Outcome second = run_tuned_app(folder, "header", tool("autotuner"));
  EXPECT_EQ(second.status, 0) << second.out;
  EXPECT_THAT(lines_with(second.out, "(from the cache)"), SizeIs(8));
  EXPECT_EQ(lines_with(second.out, "in the source"), lines_with(first.out, "in the source"));
}

TEST(TunedHeader, StartsTunedInTheNextKpRunByAKeyThatKeepsItsWords) {
  const Sandbox folder;
  const auto cached = [&](Environment environment) {
    environment.insert({{"OMP_PROC_BIND", "false"}, {"OMP_NUM_THREADS", "2"}});
    const Outcome run = folder.run(
        {program("kp"), "run", "-t", "autotuner", "--", test_program("kp_tuned_app"), "header"},
        environment);
    return lines_with(run.out, "(from the cache)").size();
  };
  EXPECT_EQ(cached({}), 0U);
  EXPECT_EQ(cached({}), 8U);
  EXPECT_THAT(folder.read("kp-tuning.json"),
              testing::ContainsRegex("\"tiles up to 70x70 and [0-9]+ points, in at most [0-9]+ "
                                     "pieces; default [0-9]+x[0-9]+; (right|left) fastest\""));
  EXPECT_EQ(cached({{"KOKKOS_TOOLS_TUNER_CACHE_DIR", "other"}}), 0U);
  EXPECT_THAT(folder.read("other/kp-tuning.json"), HasSubstr("\"for 70x70\""));
}

TEST(TunedHeader, FindsTheTunerBehindAnotherTool) {
  const Outcome run = run_tuned_app(Sandbox(), "header", tools({"kernel_timer", "autotuner"}));
  EXPECT_THAT(lines_with(run.out, "in the source"), SizeIs(8));
  EXPECT_EQ(timer_rows(run.out).at("ParFor square").calls, 202U);
}

#ifdef KP_KOKKOS_HAS_TUNING

TEST(RealHooks, TeamsOccupancyAndVariablesSettle) {
  const auto table = [](const char* mode) {
    const Outcome run = run_tuned_app(Sandbox(), mode, tool("autotuner"), true);
    EXPECT_EQ(run.status, 0) << run.out;
    return run.out;
  };
  EXPECT_THAT(table("teams"), HasSubstr("in the source: const int lanes = "));
  EXPECT_THAT(table("variable"), HasSubstr("in the source: block = 24;"));
  if (KP_KOKKOS_VERSION >= 405) {
    EXPECT_THAT(table("occupancy"), HasSubstr("DesiredOccupancy{"));
  }
}

TEST(RealHooks, OpenTilesStopTheRun) {
  const Outcome run = run_tuned_app(Sandbox(), "open-tiles", tool("autotuner"), true);
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(run.out, "");
  EXPECT_THAT(run.err, HasSubstr("stopping before the kernel \"open tiles\""));
}

#else

TEST(RealHooks, AKokkosWithoutTuningIsNamedAsTheCause) {
  EXPECT_THAT(run_tuned_app(Sandbox(), "teams", tool("autotuner"), true).out,
              HasSubstr("built without Kokkos_ENABLE_TUNING"));
}

#endif

}  // namespace
}  // namespace kp::test
