#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "formats/dat.hpp"
#include "support/demo.hpp"
#include "support/every_event.hpp"
#include "support/reports.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

using Json = nlohmann::json;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::MatchesRegex;

TEST(KernelTimer, PrintsTheTableWritesTheFileAndNamesItLast) {
  const MockRun run(tool("kernel_timer"), run_demo);
  const Calls expected = calls_of(timer_rows(upstream_sample("timer/node0-1001.reader.txt")));
  EXPECT_EQ(calls_of(timer_rows(run.out)), expected);
  ASSERT_THAT(run.folder.files(), ElementsAre(MatchesRegex(".+-[0-9]+\\.dat")));
  const std::string file = run.folder.path(run.folder.files()[0]);
  EXPECT_EQ(lines_of(run.out).front(),
            "KokkosP: Simple Kernel Timer Library Initialized (sequence is 0, version: 20240906)");
  EXPECT_EQ(lines_of(run.out).back(), "KokkosP: Kernel timing written to " + file + ' ');
  EXPECT_EQ(calls_of(timer_rows(run.folder.run({program("kp_reader"), file}).out)), expected);
}

TEST(KernelTimer, DatHasRawLabelsInByteOrderAndSquaredTimes) {
  const MockRun run(tool("kernel_timer"), run_demo);
  const KernelTable ours = from_dat(run.folder.read(".dat"));
  const KernelTable upstreams = from_dat(upstream_sample("timer/node0-1037.dat"));
  ASSERT_EQ(ours.rows.size(), upstreams.rows.size());
  for (std::size_t index = 0; index < ours.rows.size(); ++index) {
    const KernelRow& row = ours.rows[index];
    EXPECT_EQ(row.label, upstreams.rows[index].label);
    EXPECT_EQ(row.kind, upstreams.rows[index].kind);
    if (row.timing.calls > 1) continue;
    EXPECT_NEAR(row.timing.squared_seconds / row.timing.seconds / row.timing.seconds, 1, 1e-9);
  }
}

TEST(KernelTimer, ShowsKernelsOfEveryKindAndRegions) {
  const MockRun run(tool("kernel_timer"), send_every_event);
  EXPECT_EQ(calls_of(timer_rows(run.out)), (Calls{{"Region my region", 1},
                                                  {"ParFor my for", 1},
                                                  {"ParRed my reduce", 1},
                                                  {"ParScan my scan", 1},
                                                  {"Single my single", 1}}));
}

TEST(KernelTimer, DelimiterSeparatesTheNumbers) {
  const MockRun run(tool("kernel_timer"), send_every_event, {{"KOKKOSP_OUTPUT_DELIM", ";x"}});
  EXPECT_THAT(lines_with(run.out, "(ParRed)"),
              ElementsAre(MatchesRegex(" .ParRed.  (;[0-9.]+){5}")));
}

TEST(KernelTimer, SwitchesChooseTheFilesAndDropTheTable) {
  const auto run_with = [](const char* binary, const char* as_json) {
    const MockRun run(
        tool("kernel_timer"), run_demo,
        {{"KOKKOS_TOOLS_TIMER_BINARY", binary}, {"KOKKOS_TOOLS_TIMER_JSON", as_json}});
    EXPECT_EQ(lines_of(run.out).size(), 1 + run.folder.files().size());
    return run.folder.files();
  };
  EXPECT_THAT(run_with("1", "0"), ElementsAre(EndsWith(".dat")));
  EXPECT_THAT(run_with("", "True"), ElementsAre(EndsWith(".json")));
  EXPECT_THAT(run_with("true", "1"), ElementsAre(EndsWith(".dat"), EndsWith(".json")));
}

TEST(KernelTimer, JsonServesScriptsForBothSchemas) {
  const MockRun run(tool("kernel_timer"), run_demo, {{"KOKKOS_TOOLS_TIMER_JSON", "1"}});
  const Json file = Json::parse(run.folder.read(".json"));
  EXPECT_EQ(file.at("unique-kernel-calls"), 10);
  EXPECT_EQ(file.at("region-data").size(), 3U);
  EXPECT_THAT(file.at("kernel-data").dump(), HasSubstr("demo::Scale/demo::Twice"));
  const Json& older = file.at("kokkos-kernel-data");
  EXPECT_EQ(older.at("region-perf-info").at(2).at("call-count"), 3);
  EXPECT_EQ(older.at("region-perf-info").at(2).at("kernel-type"), "REGION");
  EXPECT_THAT(older.at("kernel-perf-info").dump(), HasSubstr("N4demo5ScaleE"));
}

TEST(KernelTimerJson, HasTheRankAndNoRegions) {
  const MockRun run(tool("kernel_timer_json"), send_every_event,
                    {{"PMI_RANK", "12"}, {"SLURM_PROCID", "0"}});
  EXPECT_EQ(run.out,
            "KokkosP: LDMS JSON Connector Initialized (sequence is 0, version: 20240906)\n");
  const Json data = Json::parse(run.folder.read("-12.json")).at("kokkos-kernel-data");
  EXPECT_EQ(data.at("mpi-rank"), 12);
  EXPECT_EQ(data.at("unique-kernel-calls"), 4);
  EXPECT_EQ(data.at("kernel-perf-info").at(1).at("kernel-type"), "PARALLEL-REDUCE");
  EXPECT_FALSE(data.contains("region-perf-info"));
}

TEST(KernelTimerJson, RankComesFromAnyLauncher) {
  for (const char* variable : {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "SLURM_PROCID",
                               "FLUX_TASK_RANK", "PALS_RANKID"}) {
    EXPECT_THAT(MockRun(tool("kernel_timer_json"), run_demo, {{variable, "3"}}).folder.files(),
                ElementsAre(EndsWith("-3.json")));
  }
  EXPECT_THAT(MockRun(tool("kernel_timer_json"), run_demo, {{"PMI_RANK", "../x"}}).folder.files(),
              ElementsAre(EndsWith("-0.json")));
}

TEST(JsonOutputs, StayValidWhateverTheLabel) {
  const MockRun run(
      tools({"kernel_timer", "kernel_timer_json", "space_time_stack"}),
      [](MockKokkos& kokkos) { kokkos.parallel_for("\"q\" \\ \n\x01 \xff \xc3\xa9"); },
      {{"KOKKOS_TOOLS_TIMER_JSON", "1"},
       {"KOKKOS_TOOLS_TIMER_BINARY", "1"},
       {"KOKKOS_PROFILE_EXPORT_JSON", ""}},
      MockOptions::no_threshold());
  Lines texts{run.folder.run({program("kp_json_writer"), "."}).out};
  for (const std::string& name : run.folder.files(".json"))
    texts.push_back(read_file(run.folder.path(name)));
  ASSERT_EQ(texts.size(), 4U);
  for (const std::string& text : texts) {
    EXPECT_THAT(Json::parse(text).dump(-1, ' ', true),
                HasSubstr(R"("\"q\" \\ \n\u0001 \ufffd \u00e9")"));
  }
}

}  // namespace
}  // namespace kp::test
