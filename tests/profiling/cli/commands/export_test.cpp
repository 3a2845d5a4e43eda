#include "profiling/cli/commands/runs.hpp"

namespace kp::test {
namespace {

TEST(Export, FoldedHasTheAverageRanksOwnTimes) {
  const Sandbox folder;
  save_two_ranks(folder);
  EXPECT_THAT(lines_of(run_kp(folder, {"export", "--format", "folded", "run"}).out),
              ElementsAre("x (Cuda) <- x_mirror (Host) 250000000", "solve;axpy 4000000000",
                          "solve;dot 750000000", "solve 3250000000", "wait 250000000",
                          "(outside kernels and regions) 2500000000"));
}

TEST(Export, SpeedscopeDrawsTheTree) {
  if (*KP_SPEEDSCOPE == '\0') GTEST_SKIP() << "needs speedscope";
  const Sandbox folder;
  save_two_ranks(folder);
  EXPECT_EQ(run_kp(folder, {"export", "--format", "speedscope", "-o", "out.json", "run"}).out, "");
  const Outcome drawn =
      folder.run({KP_NODE, source_path("tests/common/tool-support/timelines/speedscope/import.cjs"),
                  KP_SPEEDSCOPE, "out.json"});
  EXPECT_EQ(drawn.err, "");
  std::map<Lines, double> microseconds;
  for (const json& frame : json::parse(drawn.out)) {
    microseconds[frame.at("names").get<Lines>()] += frame.at("microseconds").get<double>();
  }
  EXPECT_THAT(microseconds, SizeIs(6));
  EXPECT_EQ(microseconds[Lines{"solve"}], 8e6);
  EXPECT_EQ((microseconds[Lines{"solve", "axpy"}]), 4e6);
}

TEST(Export, PprofHasTheStacksOfFolded) {
  if (*KP_PROTOC == '\0') GTEST_SKIP() << "needs protoc";
  const Sandbox folder;
  save_two_ranks(folder);
  EXPECT_EQ(run_kp(folder, {"export", "-f", "pprof", "-o", "out.pb", "run"}).status, 0);
  const Outcome decoded =
      folder.run({"sh", "-c", R"("$0" --proto_path="$1" --decode=Profile pprof.proto <out.pb)",
                  KP_PROTOC, source_path("tests/profiling/cli/commands")});
  EXPECT_EQ(decoded.err, "");
  Lines strings;
  for (const std::string& line : lines_with(decoded.out, "string_table: "))
    strings.push_back(replaced(line, R"(^string_table: "|"$)", ""));
  ASSERT_THAT(strings,
              ElementsAre("", "time", "nanoseconds", "/bin/app", "x (Cuda) <- x_mirror (Host)",
                          "solve", "axpy", "dot", "wait", "(outside kernels and regions)"));
  // Function 3 is axpy, and a stack starts at its innermost frame.
  EXPECT_THAT(replaced(decoded.out, R"(\s+)", " "),
              AllOf(HasSubstr("sample_type { type: 1 unit: 2 }"),
                    HasSubstr("function { id: 2 name: 5 } function { id: 3 name: 6 }"),
                    HasSubstr("location { id: 3 mapping_id: 1 line { function_id: 3 } }"),
                    HasSubstr("sample { location_id: 3 location_id: 2 value: 4000000000 }"),
                    HasSubstr("sample { location_id: 2 value: 3250000000 }")));
}

TEST(Export, HatchetHasTheAverageRanksTree) {
  const Sandbox folder;
  save_two_ranks(folder);
  const json root = json::parse(run_kp(folder, {"export", "-f", "hatchet", "run"}).out).at(0);
  EXPECT_EQ(root["metrics"], json({{"time", 2.5}, {"time (inc)", 11}, {"calls", 1}}));
  const json& solve = root["children"].at(1);
  EXPECT_EQ(solve["frame"], json({{"name", "solve"}, {"type", "region"}}));
  EXPECT_EQ(solve["metrics"], json({{"time", 3.25}, {"time (inc)", 8}, {"calls", 1}}));
  EXPECT_EQ(solve["children"].at(0)["metrics"],
            json({{"time", 4}, {"time (inc)", 4}, {"calls", 4}}));
}

TEST(Export, CsvHasEveryRow) {
  const Sandbox folder;
  save_two_ranks(folder);
  EXPECT_THAT(
      lines_of(run_kp(folder, {"export", "--format", "csv", "run"}).out),
      ElementsAre(
          "type,name,kind,calls,seconds,bytes,p50,p99,rank_min,rank_mean,rank_max,slowest_rank",
          testing::MatchesRegex(R"(kernel,"axpy",for,8,8,,0\.[0-9]+,1\.[0-9]+,2,4,6,1)"),
          HasSubstr(R"(kernel,"dot",reduce,4,1.5,,)"), R"(region,"solve",region,2,16,,8,8,8,8,8,0)",
          R"(copy,"x <- x_mirror","Cuda <- Host",4,0.5,8192,,,,,,)",
          R"(fence,"wait",application,2,0.5,,,,,,,)", R"(memory,"Cuda",peak,,,3145728,,,,,,)"));
}

TEST(Export, LabelsCannotBreakTheFormat) {
  const Sandbox folder;
  MadeRun made(10);
  for (const char* label : {"=1+1", " @x", "-a", "+a", "say \"a,b\"", "a;b 12"}) made.add(label, 1);
  made.save(folder, "run");
  const std::string csv = run_kp(folder, {"export", "--format", "csv", "run"}).out;
  for (const char* cell : {"'=1+1", "' @x", "'-a", "'+a", R"(say ""a,b"")"}) {
    EXPECT_THAT(csv, HasSubstr(std::string(",\"") + cell + "\","));
  }
  EXPECT_THAT(run_kp(folder, {"export", "--format", "folded", "run"}).out,
              HasSubstr("\na,b_12 1000000000\n"));
}

TEST(Export, FailsRatherThanLoseData) {
  const Sandbox folder;
  save_two_ranks(folder);
  const std::string profile = folder.read("node-100.kp.json");
  for (const std::string options :
       {"csv -o run/node-100.kp.json", "csv -o missing/out.csv", "csv -o /dev/full", "xml"}) {
    const Outcome run = run_kp(folder, words_of("export run --format " + options));
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.err, HasSubstr(words_of(options).back()));
  }
  EXPECT_EQ(folder.read("node-100.kp.json"), profile);
}

}  // namespace
}  // namespace kp::test
