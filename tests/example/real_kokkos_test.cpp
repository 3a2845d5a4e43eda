// Label of every test: kokkos
#include <gmock/gmock.h>

#include "support/reports.hpp"
#include "support/sandbox.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::SizeIs;

constexpr int kokkos_version = KP_KOKKOS_VERSION;  // 100 times the major, plus the minor.

/// From four threads on, Kokkos 5.0 nests a kernel in that of a View's initialization.
const Environment four_threads{
    {"OMP_PROC_BIND", "false"}, {"OMP_NUM_THREADS", "4"}, {"KOKKOS_DISABLE_WARNINGS", "1"}};

Outcome run_on_kokkos(const Sandbox& folder, std::vector<std::string> command,
                      const std::string& list, Environment environment = {}) {
  command.push_back((kokkos_version < 307 ? "--kokkos-tools-library=" : "--kokkos-tools-libs=") +
                    list);
  environment.insert(four_threads.begin(), four_threads.end());
  return folder.run(command, environment);
}

Outcome run_scenario(const char* name, const std::string& list, const char* global_fences = "") {
  return run_on_kokkos(Sandbox(), {test_program("kp_scenarios"), name, "--kokkos-tools-args=0"},
                       list, {{"KOKKOS_TOOLS_GLOBALFENCES", global_fences}});
}

TEST(Example, ChecksItsAnswerWithNoTool) {
  const Outcome run = Sandbox().run({program("kp_example")});
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.out, HasSubstr("That is right"));
}

/// What the manual's task pages have the reader type.
Outcome profile_example(std::vector<std::string> options, const std::vector<std::string>& command) {
  options.insert(options.begin(), {program("kp"), "run"});
  options.emplace_back("--");
  options.insert(options.end(), command.begin(), command.end());
  return Sandbox().run(options, {{"OMP_PROC_BIND", "false"}, {"OMP_NUM_THREADS", "1"}});
}

TEST(Example, HasAMistakeThatItsSwitchMends) {
  EXPECT_THAT(profile_example({}, {program("kp_example")}).out,
              HasSubstr("repeated-allocation: next temperature"));
  const Outcome mended = profile_example({}, {program("kp_example"), "--reuse"});
  EXPECT_THAT(mended.out, HasSubstr("That is right"));
  EXPECT_THAT(mended.out, testing::Not(HasSubstr("repeated-allocation")));
}

TEST(Example, LeaksAndOverflowsOnRequest) {
  EXPECT_THAT(profile_example({}, {program("kp_example"), "--reuse", "--leak"}).out,
              HasSubstr("leak: checkpoint"));
  const Outcome unstable =
      profile_example({"-t", "view-check"}, {program("kp_example"), "--reuse", "--unstable"});
  EXPECT_EQ(unstable.status, 1);
  EXPECT_THAT(unstable.err, HasSubstr(R"(the first infinity was written by kernel "diffuse")"));
  EXPECT_THAT(unstable.err, testing::Not(HasSubstr(" kp::")));
}

TEST(Example, ReportsShowItsKernelsUnderTheirNames) {
  const Sandbox folder;
  Environment environment = four_threads;
  environment["KOKKOS_TOOLS_LIBS"] = tools({"kernel_timer", "space_time_stack", "memory_events"});
  const Outcome run =
      folder.run({program("kp_example"), "--reuse", "--kokkos-tools-args=0"}, environment);
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.err, "");
  const Rows timer = timer_rows(run.out);
  EXPECT_EQ(timer.at("ParFor diffuse").calls, 100U);
  EXPECT_EQ(timer.at("ParRed measure").calls, 1U);
  EXPECT_EQ(timer.at("ParScan accumulate rows").calls, 1U);
  EXPECT_THAT(lines_with(run.out, "- Kokkos::Impl::hostspace_parallel_zeromemset"), SizeIs(0));
  EXPECT_THAT(lines_with(run.out, "- Kokkos::View::initialization [temperature]"), SizeIs(1));
  if (kokkos_version != 307) {  // That version loses these Views' names.
    EXPECT_EQ(timer.at("ParFor Kokkos::View::initialization [rows]").calls, 1U);
    EXPECT_EQ(timer.at("ParFor Kokkos::View::destruction [rows]").calls, 1U);
  }
  EXPECT_EQ(top_down_rows(run.out).at("solve [region]/step [region]/diffuse [for]").calls, 100U);
  EXPECT_THAT(lines_with(run.out, "% setup/next temperature"), SizeIs(1));
  EXPECT_THAT(lines_with(folder.read(".mem_events"), " next temperature"), SizeIs(2));
}

TEST(Example, UsesLinkedToolsByName) {
  const auto run_linked = [](const Sandbox& folder, const char* name) {
    return folder.run({program("kp_example"), name, "--reuse"}, {{"OMP_PROC_BIND", "false"}});
  };
  const Sandbox folder;
  EXPECT_EQ(timer_rows(run_linked(folder, "kernel-timer").out).at("ParFor diffuse").calls, 100U);
  EXPECT_EQ(top_down_rows(run_linked(folder, "space-time-stack").out).at("solve [region]").calls,
            1U);
  EXPECT_EQ(run_linked(folder, "memory-events").status, 0);
  EXPECT_THAT(lines_with(folder.read(".mem_events"), " next temperature"), SizeIs(2));
  for (const char* name : {"highwater-mark", "highwater-mark-mpi"})
    EXPECT_THAT(run_linked(folder, name).out, HasSubstr("High water mark"));
  EXPECT_THAT(lines_of(run_linked(folder, "").out), SizeIs(2));

  const Outcome unknown = run_linked(folder, "caliper");
  EXPECT_EQ(unknown.status, 1);
  EXPECT_EQ(unknown.err, "Profiler not supported: caliper (unknown tool)\n");
}

TEST(Example, EveryToolRunsAloneAndAllRunTogether) {
  const auto run_example = [](const Sandbox& folder, const std::string& list) {
    folder.write("patterns", ".*");
    Outcome run =
        run_on_kokkos(folder, {program("kp_example"), "--reuse"}, list,
                      {{"KOKKOSP_KERNEL_FILTER", "patterns"}, {"KOKKOS_TOOLS_SAMPLER_SKIP", "0"}});
    EXPECT_EQ(run.status, 0) << list;
    EXPECT_THAT(run.out, HasSubstr("That is right")) << list;
    EXPECT_THAT(run.err, testing::Not(testing::ContainsRegex("Unable to load|failed"))) << list;
    return run;
  };
  std::string all;
  std::size_t files = 0;
  for (const std::string& library : built_tools()) {
    const Sandbox folder;
    run_example(folder, library);
    all += library + ';';
    if (library != tool("memory_usage")) files += folder.files().size() - 1;
  }
  const Sandbox folder;
  const Outcome together = run_example(folder, all);
  EXPECT_EQ(folder.files().size() - 1, files);
  EXPECT_EQ(timer_rows(together.out).at("ParFor diffuse").calls, 100U);
  EXPECT_THAT(lines_with(together.out, "        diffuse"), SizeIs(100));
}

TEST(RealKokkos, ListOnTheCommandLineIsFollowed) {
  const Outcome run = run_scenario("fences", tools({"memory_events", "kernel_timer"}));
  EXPECT_EQ(timer_rows(run.out).at("ParFor work").calls, 10U);
}

TEST(RealKokkos, ForcedFencesLeaveOnlyTheApplicationsOwn) {
  // A tool on its own shows how many events one fence raises: one for each back end.
  const std::string alone = run_scenario("fences", test_tool("foreign_probe_a")).out;
  const std::size_t events = lines_with(alone, "begin fence Kokkos Profile Tool Fence").size();
  ASSERT_GE(events, 1U);
  EXPECT_THAT(lines_with(alone, "invoke_kokkosp_callback"),
              SizeIs(kokkos_version < 305 ? 0 : 20 * events));

  // The sampler passes every launch here, and says when it was fenced.
  const Outcome run = run_on_kokkos(Sandbox(), {test_program("kp_scenarios"), "fences"},
                                    tools({"kokkos_sampler", "kernel_logger", "kernel_timer"}),
                                    {{"KOKKOS_TOOLS_GLOBALFENCES", "on"},
                                     {"KOKKOS_TOOLS_SAMPLER_SKIP", "0"},
                                     {"KOKKOS_TOOLS_SAMPLER_VERBOSE", "2"}});
  EXPECT_THAT(lines_with(run.out, "tool-induced fence"), SizeIs(20));
  EXPECT_EQ(logged_fences(run.out), Lines(events, "Kokkos Profile Tool Fence"));
  EXPECT_EQ(run.err, "");
}

TEST(RealKokkos, RegionInAKernelBodyDoesNotHangWithFencesOn) {
  const Outcome run = run_scenario("region-in-kernel", tool("kernel_timer"), "on");
  EXPECT_EQ(calls_of(timer_rows(run.out)), (Calls{{"ParFor outer", 1}, {"Region inside", 1}}));
  EXPECT_THAT(lines_of(run.err), ElementsAre(HasSubstr("fences were skipped")));
}

TEST(RealKokkos, UnlabelledKernelAfterACopyThatThrewStandsAlone) {
  const Outcome run = run_scenario("mismatched-copy", tool("space_time_stack"));
  EXPECT_EQ(top_down_rows(run.out).at("scenario::Unlabelled [for]").calls, 1U);
  EXPECT_THAT(lines_of(run.err), ElementsAre(HasSubstr("copy to few")));
}

TEST(RealKokkos, FinalizeFromAtexit) {
  const Outcome run = run_scenario("atexit", tool("kernel_timer"));
  EXPECT_EQ(run.status, 5);
  EXPECT_EQ(calls_of(timer_rows(run.out)), (Calls{{"Region left open", 1}}));
}

TEST(RealKokkos, HelpIsPrintedAndNoFileWritten) {
  const Sandbox folder;
  const Outcome run = run_on_kokkos(folder, {test_program("kp_scenarios"), "--kokkos-tools-help"},
                                    tools({"kernel_timer", "space_time_stack"}));
  EXPECT_THAT(run.out, HasSubstr("--kokkos-tools-args=<threshold>"));
  EXPECT_THAT(folder.files(), SizeIs(0));
}

}  // namespace
}  // namespace kp::test
