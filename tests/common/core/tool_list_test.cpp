#include <gmock/gmock.h>

#include <filesystem>
#include <sstream>

#include "base/setting_table.hpp"
#include "support/every_event.hpp"
#include "support/reports.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

void launch_work(MockKokkos& kokkos) { kokkos.parallel_for("work"); }

std::string timer_then(const std::string& rest) { return tool("kernel_timer") + ';' + rest; }

TEST(ToolList, EachOfOurToolsRunsInItsPosition) {
  const MockRun run(tools({"kernel_logger", "kernel_timer", "memory_events"}), launch_work);
  EXPECT_THAT(lines_with(run.out, "(sequence"),
              ElementsAre(HasSubstr("Logger Library Initialized (sequence is 0,"),
                          HasSubstr("Timer Library Initialized (sequence is 1,"),
                          HasSubstr("MemoryEvents loaded (sequence: 2,")));
  EXPECT_EQ(calls_of(timer_rows(run.out)), (Calls{{"ParFor work", 1}}));
}

TEST(ToolList, OlderVariableBlanksAndEmptyEntries) {
  const Sandbox folder;
  const std::string list = tool("memory_events") + ";; " + tool("kernel_timer") + ";\r";
  const Outcome run =
      folder.fork({{"KOKKOS_PROFILE_LIBRARY", list}}, [] { MockKokkos().initialize(); });
  EXPECT_THAT(folder.files(".dat"), SizeIs(1));
  EXPECT_EQ(run.err, "");
}

TEST(ToolList, ListThatDoesNotHaveUsInOurPositionIsNotOurs) {
  const Sandbox folder;
  const Outcome run = folder.fork({{"KOKKOS_TOOLS_LIBS", tool("kernel_timer")}}, [] {
    MockKokkos kokkos;
    setenv("KOKKOS_TOOLS_LIBS", tools({"kernel_logger", "memory_events"}).c_str(), 1);
    kokkos.initialize();
  });
  EXPECT_THAT(lines_with(run.out, "(sequence"), ElementsAre(HasSubstr("Timer")));
}

TEST(ToolList, BadEntriesAreNamedAndTheRestRuns) {
  const MockRun run(
      timer_then("libnonsense.so;" + tools({"core", "kernel_timer", "memory_events"})),
      launch_work);
  EXPECT_THAT(lines_of(run.err),
              ElementsAre(AllOf(HasSubstr("libnonsense.so"), HasSubstr("No such file")),
                          HasSubstr("is not a Kokkos tool"), HasSubstr("twice")));
  EXPECT_EQ(calls_of(timer_rows(run.out)), (Calls{{"ParFor work", 1}}));
  EXPECT_THAT(run.out, HasSubstr("MemoryEvents loaded (sequence: 4,"));
}

TEST(ToolList, ToolCopiedOrLinkedAloneFindsTheCore) {
  const Sandbox elsewhere;
  std::filesystem::copy_file(tool("kernel_timer"), elsewhere.path("copy.so"));
  std::filesystem::create_symlink(tool("memory_events"), elsewhere.path("link.so"));
  const MockRun run(elsewhere.path("copy.so;") + elsewhere.path("link.so"), launch_work);
  EXPECT_THAT(run.folder.files(), SizeIs(2));
  EXPECT_EQ(run.err, "");
}

TEST(ToolList, ToolThatThrowsIsSwitchedOffAlone) {
  const MockRun run(test_tool("state_probe_a") + ';' + tool("kernel_timer"),
                    [](MockKokkos& kokkos) {
                      kokkos.parallel_for("throw");
                      kokkos.parallel_for("work");
                    });
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.err, "kp: probe-a failed and is switched off: asked to\n");
  EXPECT_THAT(lines_with(run.out, "probe-a"), IsEmpty());
  EXPECT_EQ(calls_of(timer_rows(run.out)), (Calls{{"ParFor throw", 1}, {"ParFor work", 1}}));
}

TEST(ToolList, HelpCoversEveryToolAndLeavesNoReport) {
  const MockRun run(
      timer_then(tools({"memory_events"}) + ';' + test_tool("foreign_probe_a")),
      [](MockKokkos& kokkos) { kokkos.tool.print_help(std::string("./app").data()); });
  for (const char* part :
       {"kernel-timer: ", "memory-events: ", "KOKKOS_TOOLS_TIMER_JSON", "KOKKOS_TOOLS_GLOBALFENCES",
        "probe 2: help ./app", "probe 2: finalize"}) {
    EXPECT_THAT(run.out, HasSubstr(part));
  }
  EXPECT_THAT(lines_with(run.out, "KOKKOS_PROFILE_EXPORT_JSON"), IsEmpty());
  EXPECT_THAT(run.folder.files(), IsEmpty());
}

TEST(Settings, TheManualHasExactlyTheTable) {
  Lines expected;
  for (const Setting& setting : setting::all) {
    std::ostringstream row;
    row << "| `" << setting.variable << "` | " << (setting.tool.empty() ? "all" : setting.tool)
        << " | " << setting.meaning << " | " << setting.default_text << " |";
    expected.push_back(row.str());
  }
  const std::string manual = read_file(source_path("docs/settings.md"));
  EXPECT_EQ(lines_with(manual.substr(0, manual.find("\n## ")), "| `"), expected);
}

TEST(ForeignTool, GetsEveryEventWithItsOwnPositionAndIds) {
  const MockRun run(timer_then(test_tool("foreign_probe_a") + ';' + test_tool("foreign_probe_b")),
                    send_every_event);
  for (const std::string prefix : {"probe 1: ", "probe 2: "}) {
    std::string events;
    for (const std::string& line : lines_with(run.out, prefix))
      events += line.substr(prefix.size()) + '\n';
    EXPECT_EQ(events,
              "init - 20240906\narguments ./app 1\narguments ./app 1\n"
              "Default Device Serial 0\nKokkos Version 4.6.1 0\n"
              "push my region 0\nallocate in Host 0\nallocate my view 3145728\n"
              "begin parallel_for my for 100\nend parallel_for - 100\n"
              "begin parallel_reduce my reduce 101\nend parallel_reduce - 101\n"
              "begin parallel_scan my scan 102\nend parallel_scan - 102\n"
              "begin single my single 103\nend single - 103\n"
              "begin fence my fence 104\nend fence - 104\n"
              "my destination my source 64\nend copy - 0\n"
              "create my section 7\nstart - 7\nstop - 7\ndestroy - 7\nmark my mark 0\n"
              "modify my dual view 0\nsync my dual view 1\n"
              "free my view 3145728\npop - 0\nfinalize - 0\n");
  }
  EXPECT_EQ(run.err, "");
}

TEST(ForeignTool, ItsFenceSettingCountsAndItSeesNoToolFence) {
  const std::string list = tool("memory_events") + ';' + test_tool("foreign_probe_a");
  for (const auto& [mode, fences] : std::map<std::string, int>{{"kokkos", 2}, {"none", 0}}) {
    const MockRun run(list, launch_work, {{"PROBE_FENCING", mode}}, MockOptions::gpu());
    EXPECT_EQ(run.tool_fences, fences) << mode;
    EXPECT_THAT(lines_with(run.out, "begin fence"), IsEmpty()) << mode;
  }
}

TEST(ForeignTool, ItsOwnFencesAreFilteredAndRefusedWhereTheyWouldHang) {
  const MockRun run(tool("kernel_logger") + ';' + test_tool("foreign_probe_a"),
                    [](MockKokkos& kokkos) {
                      kokkos.allocate("x", 0x1000, 8);
                      kokkos.parallel_for("outer", [&] { kokkos.parallel_for("inner"); });
                      kokkos.fence("mine");
                    },
                    {{"PROBE_FENCING", "own"}});
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(run.tool_fences, 1);
  EXPECT_THAT(lines_with(run.out, "Executing fence"), SizeIs(1));
  EXPECT_THAT(lines_with(run.out, "begin fence"), ElementsAre(HasSubstr("mine")));
}

TEST(ForeignTool, GetsBalancedRegionsAndSections) {
  const MockRun run(timer_then(test_tool("foreign_probe_a")), [](MockKokkos& kokkos) {
    std::uint32_t section = 0;
    kokkos.tool.create_profile_section("section", &section);
    kokkos.tool.stop_profile_section(section);
    kokkos.tool.start_profile_section(section);
    kokkos.tool.start_profile_section(section);
    kokkos.tool.start_profile_section(section + 1);
    kokkos.pop();
    kokkos.push("open");
  });
  for (const char* event : {": start", ": stop", ": push", ": pop"}) {
    EXPECT_THAT(lines_with(run.out, event), SizeIs(1)) << event;
  }
  EXPECT_THAT(lines_of(run.err), AllOf(SizeIs(3), Contains(HasSubstr("out of turn (4 in all)"))));
}

TEST(ForeignTool, IsLeftAloneAtAnExitWithoutFinalize) {
  const MockRun run(timer_then(test_tool("foreign_probe_a")), [](MockKokkos& kokkos) {
    kokkos.push("open");
    std::exit(0);
  });
  EXPECT_EQ(lines_with(run.out, "probe 1").back(), "probe 1: push open 0");
  EXPECT_THAT(run.folder.files(".dat"), SizeIs(1));
}

TEST(ForeignTool, OneThatChainsIsLeftToOpenTheRest) {
  const std::string rest =
      test_tool("kernel_filter") + ';' + tools({"kernel_timer", "kernel_timer_json"});
  for (const std::string& list : {rest, tool("kernel_logger") + ';' + rest}) {
    const MockRun run(list, [](MockKokkos& kokkos) {
      kokkos.parallel_for("passed on");
      kokkos.parallel_reduce("held back");
    });
    EXPECT_EQ(calls_of(timer_rows(run.out)), (Calls{{"ParFor passed on", 1}})) << list;
    EXPECT_THAT(run.folder.read(".json"), HasSubstr("passed on"));
    EXPECT_EQ(run.err, "");
  }
}

}  // namespace
}  // namespace kp::test
