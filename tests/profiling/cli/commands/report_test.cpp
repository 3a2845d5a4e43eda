#include <cmath>

#include "model/profile_sum.hpp"
#include "profiling/cli/commands/runs.hpp"
#include "profiling/cli/commands/terminal.hpp"
#include "support/demo.hpp"

namespace kp::test {
namespace {

TEST(Report, RanksGiveMinMeanMaxAndNeverASum) {
  const Sandbox folder;
  save_two_ranks(folder);
  const Outcome run = run_kp(folder, {"report", "run"});
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.err, "");
  EXPECT_EQ(lines_of(run.out).at(1), "2 ranks, Kokkos::OpenMP, timed on the host");
  EXPECT_EQ(row_with(run.out, "Whole run"), "Whole run 100.0% 10.0 s 11.0 s 12.0 s rank 1");
  EXPECT_EQ(row_with(run.out, "Outside"), "Outside kernels 56.8% 5.50 s 6.25 s 7.00 s rank 0");
  EXPECT_EQ(row_with(run.out, "axpy"), "axpy 36.4% 2.00 s 4.00 s 6.00 s rank 1 8");
  EXPECT_EQ(row_with(run.out, "Cuda"), "Cuda 3.00 MiB 500 ms 0");
  EXPECT_EQ(row_with(run.out, "Deep copies"), "Deep copies 2.3% 250 ms 4 8.00 KiB");
  EXPECT_EQ(row_with(run.out, "Application's"), "Application's fences 2.3% 250 ms 2");
  EXPECT_THAT(run.out, HasSubstr("rank-imbalance: axpy (2.00 s)"));
  EXPECT_THAT(lines_of(run.out).back(), HasSubstr("Next: kp report run --tree"));
}

TEST(Report, JsonHasSumsAndTheHighestRanksMemory) {
  const Sandbox folder;
  save_two_ranks(folder);
  const json report = json_report(folder, "run");
  const json values = report.flatten();
  const json expected = json::parse(R"({
    "complete": true, "ranks": 2, "seconds": 12, "timing": "host",
    "kernels": [{"name": "axpy", "kind": "for", "calls": 8, "seconds": 8,
                 "rank_seconds": {"min": 2, "mean": 4, "max": 6, "slowest": 1}},
                {"name": "dot", "kind": "reduce", "seconds": 1.5, "rank_seconds": {"slowest": 0}}],
    "regions": [{"name": "solve", "calls": 2, "seconds": 16}],
    "copies": [{"from": "x_mirror", "to": "x", "from_space": "Host", "to_space": "Cuda",
                "fill": false, "calls": 4, "bytes": 8192, "seconds": 0.5}],
    "fences": [{"name": "wait", "origin": "application", "calls": 2, "seconds": 0.5}],
    "memory": [{"space": "Cuda", "peak_bytes": 3145728, "at_peak": [{"name": "x", "bytes": 3145728}]}],
    "findings": [{"id": "rank-imbalance", "subject": "axpy"}]})")
                            .flatten();
  for (const auto& item : expected.items()) {
    EXPECT_TRUE(values.at(item.key()) == item.value())
        << item.key() << " is " << values.at(item.key()).dump();
  }
  EXPECT_NEAR(values.at("/kernels/0/p50").get<double>(), 0.5, 0.025);
  EXPECT_NEAR(values.at("/kernels/0/p99").get<double>(), 1.5, 0.075);
}

TEST(Report, HtmlGoesToItsFileAndNeverOverAProfile) {
  const Sandbox folder;
  save_two_ranks(folder);
  EXPECT_EQ(run_kp(folder, {"report", "--html", "out.html", "run"}).status, 0);
  EXPECT_THAT(folder.read("out.html"),
              AllOf(HasSubstr("</html>"), HasSubstr("x_mirror"), HasSubstr("Kokkos::OpenMP")));
  EXPECT_EQ(
      run_kp(folder, {"report", "--html", "run/node-100.kp.json", "run/node-101.kp.json"}).status,
      2);
  EXPECT_EQ(json_report(folder, "run")["ranks"], 2);
}

TEST(Report, TreeAndMatch) {
  const Sandbox folder;
  save_two_ranks(folder);
  const std::string tree = run_kp(folder, {"report", "--tree", "run"}).out;
  EXPECT_EQ(row_with(tree, "solve"), "solve 72.7% 8.00 s 3.25 s 2 region");
  EXPECT_EQ(row_with(tree, "dot"), "| dot 6.8% 750 ms 750 ms 4 reduce");
  EXPECT_THAT(run_kp(folder, {"report", "--tree", "--match", "^d.t$", "run"}).out,
              AllOf(HasSubstr("solve"), HasSubstr("| dot"), Not(HasSubstr("axpy"))));
  const std::string matches = run_kp(folder, {"report", "run", "--match", "mirror|do"}).out;
  EXPECT_EQ(row_with(matches, "<-"), "x (Cuda) <- x_mirror (Host) 2.3% 250 ms 4 8.00 KiB");
  EXPECT_THAT(matches, AllOf(HasSubstr("Kernels (1 of 2)"), Not(HasSubstr("axpy"))));
  EXPECT_THAT(run_kp(folder, {"report", "run", "--match", "zz"}).out, HasSubstr("No name matches"));
}

TEST(Report, FitsOneScreenWhateverTheInput) {
  const Sandbox folder;
  const std::string tail(300, 'w');
  for (const int rank : {0, 1}) {
    MadeRun made(1000, rank, 4000);
    made.complete = false;
    made.run.command.assign(100, tail);
    made.repairs = {{"a", 1, "first repair " + tail}, {"b", 1, "second repair " + tail}};
    for (int index = 0; index < 100; ++index) {
      const std::string name = tail + std::to_string(index) + tail;
      made.add(name, 1 + 5 * rank, 1, made.add(name, 7, 1, 0, Kind::region));
      made.add_copy(name, "Scalar", 1, 8);
      made.add_peak(name, name, 1000);
    }
    made.save(folder, "run");
  }
  for (const std::size_t width : {60U, 80U, 100U}) {
    const std::string text =
        run_kp(folder, {"report", "run"}, {{"COLUMNS", std::to_string(width)}}).out;
    Lines lines = lines_of(text);
    EXPECT_THAT(lines, SizeIs(testing::Le(40U))) << text;
    lines.pop_back();  // The command to copy is never wrapped.
    EXPECT_THAT(lines, Each(SizeIs(testing::Le(width))));
    EXPECT_THAT(lines_with(text, "Warning: "), SizeIs(4));
    EXPECT_THAT(text, AllOf(HasSubstr("2 of the job's 4000"), HasSubstr("Kernels (top ")));
  }
  EXPECT_THAT(run_kp(folder, {"report", "--all", "run"}).out, Not(HasSubstr("(top ")));
  EXPECT_THAT(run_kp(folder, {"report", "--all", "--full-names", "run"}).out,
              HasSubstr(tail + "99" + tail));
}

TEST(Report, ACrowdedScreenKeepsTheRemedyOfTheTopFinding) {
  const Sandbox folder;
  MadeRun made(10);
  for (int index = 0; index < 14; ++index)
    made.repairs.push_back({std::to_string(index), 1, std::string(300, 'w')});
  made.add_copy("a", "b", 1, 8'000'000);
  made.tree[1].timing = {1'000'000, 7};
  made.save(folder, "run");
  EXPECT_THAT(run_kp(folder, {"report", "run"}).out, HasSubstr("\n    Gather such values"));
}

TEST(Report, SaysIfTheRunWaitedForACore) {
  for (const double waited : {0.5, 4.0}) {
    const Sandbox folder;
    MadeRun made(10);
    made.accounting.with_blocked = 1;
    made.accounting.core_wait_seconds = waited;
    made.add("force", 9);
    made.save(folder, "run");
    EXPECT_THAT(lines_with(run_kp(folder, {"report", "run"}).out, "waited for a core for 40%"),
                SizeIs(waited > 1 ? 1 : 0));
    EXPECT_EQ(json_report(folder, "run").at("core_wait_seconds"), waited);
  }
}

TEST(Report, LabelsStayText) {
  const Sandbox folder;
  const std::string label =
      "a\x1b[2J\n\xc2\x9b"
      "b";
  MadeRun made(10);
  made.run.command = {label};
  made.run.metadata["Kokkos Version"] = label;
  made.repairs = {{"id", 1, label}};
  made.add(label, 1, 1, made.add(label, 2, 1, 0, Kind::region));
  made.add_copy(label, label, 1, 8);
  made.add_peak(label, label, 8);
  made.save(folder, "run");
  for (const std::string words :
       {"report", "report --all --full-names", "report --tree", "report --json", "diff --all run",
        "export --format csv", "export --format folded", "export --format speedscope"}) {
    const Outcome run = run_kp(folder, words_of(words + " run"));
    EXPECT_THAT(run.out, HasSubstr("[2J\\")) << words;
    EXPECT_THAT(run.out + run.err, AllOf(Not(HasSubstr("\x1b")), Not(HasSubstr("\xc2\x9b"))))
        << words;
  }
  EXPECT_EQ(json_report(folder, "run")["kernels"][0]["name"], label);
}

TEST(Report, ColourAndWidthFollowTheTerminal) {
  const Sandbox folder;
  MadeRun made(10);
  made.add(std::string(200, 'k'), 1);
  made.save(folder, "run");
  const auto on_terminal = [&](const char* no_color) {
    return folder
        .fork({{"NO_COLOR", no_color}, {"TERM", "xterm"}, {"COLUMNS", ""}},
              [] {
                const Terminal terminal(70, {program("kp"), "report", "--", "run"});
                std::cout << terminal.output();
              })
        .out;
  };
  EXPECT_THAT(on_terminal(""), HasSubstr("\x1b[1mKernels"));
  const std::string plain = replaced(on_terminal("1"), "\r", "");
  EXPECT_THAT(plain, Not(HasSubstr("\x1b")));
  EXPECT_THAT(lines_with(plain, "kkk"), ElementsAre(SizeIs(70)));
}

TEST(Report, ManyFilesGetABarOnATerminalOnly) {
  const Sandbox folder;
  for (int rank = 0; rank < 200; ++rank) MadeRun(1, rank, 200).save(folder, "run");
  const Outcome run = folder.fork({{"TERM", "xterm"}}, [] {
    std::cout << Terminal(80, {program("kp"), "report", "--", "run"}).output();
  });
  EXPECT_THAT(run.out, AllOf(HasSubstr("] 101 of 200"), HasSubstr("200 ranks")));
  EXPECT_EQ(run_kp(folder, {"report", "run"}).err, "");
}

TEST(Report, BadPatternsAndHugeLabelsDoNotCrash) {
  const Sandbox folder;
  MadeRun made(10);
  made.add(std::string(200000, 'a') + "end", 1);
  made.save(folder, "run");
  EXPECT_THAT(run_kp(folder, {"report", "run", "--match", "(a|b)*end"}).out, HasSubstr("aend"));
  for (const std::string& pattern :
       Lines{"(", "a)(b", "[", "(a?){30000}", std::string(100000, '(')}) {
    const Outcome run = run_kp(folder, {"report", "run", "--match", pattern});
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.err, HasSubstr("kp: --match: "));
  }
}

TEST(Report, EachProcessCountsOnceAndItsProfileWins) {
  const MockRun run(tools({"profile", "kernel_timer"}), run_demo,
                    {{"KOKKOS_TOOLS_TIMER_JSON", "1"}, {"KOKKOS_TOOLS_TIMER_BINARY", "1"}});
  run.folder.write("node-8.kp.json.node-8.tmp", "{");
  const Outcome twice = run_kp(run.folder, {"report", "--json", ".", run.folder.path()});
  EXPECT_EQ(json::parse(twice.out)["ranks"], 1);
  EXPECT_EQ(json::parse(twice.out)["timing"], "host");
  const json timer = json_report(run.folder, run.folder.files(".dat").at(0));
  EXPECT_EQ(timer["timing"], "unknown");
  EXPECT_TRUE(timer["kernels"][0].at("p50").is_null());
}

TEST(Report, EveryOutputWarnsOfMixedRuns) {
  const Sandbox folder;
  MadeRun made(1);
  made.save(folder, "run");
  ++made.run.pid;
  made.save(folder, "run");
  for (const std::string words : {"report", "report --tree", "report --match x", "report --json",
                                  "export --format csv", "diff run"}) {
    const Outcome run = run_kp(folder, words_of(words + " run"));
    EXPECT_THAT(run.out + run.err, HasSubstr("mix different runs")) << words;
  }
}

TEST(Report, ErrorsNameTheFileAndTheCause) {
  const Sandbox folder;
  folder.write("run/node-1.kp.json", to_profile_json(MadeRun(1)).substr(0, 100));
  for (const auto& [path, message] : {std::pair{"run", "run/node-1.kp.json: the JSON is cut short"},
                                      {"none", "none: No such file"},
                                      {".", ".: the folder holds no"}}) {
    const Outcome run = run_kp(folder, {"report", path});
    EXPECT_EQ(run.status, 2);
    EXPECT_EQ(run.out, "");
    EXPECT_THAT(run.err, HasSubstr(message));
  }
}

TEST(Report, NarrowTerminalKeepsTheSlowestRank) {
  const Sandbox folder;
  save_two_ranks(folder);
  const std::string text = run_kp(folder, {"report", "run"}, {{"COLUMNS", "60"}}).out;
  EXPECT_EQ(row_with(text, "Whole run"), "Whole run 11.0 s 12.0 s rank 1");
  EXPECT_EQ(lines_of(text).back(), "Next: kp report run --tree");
}

TEST(Report, AScalarsCopyIsAFillAndACopyOntoItselfMovesNoBytes) {
  const Sandbox folder;
  MadeRun made(10);
  made.add_copy("v", "(none)", 1, 8000);
  made.add_copy("x", "x", 2, 4096);
  made.tree.back().waste = Waste::copy_onto_itself;
  made.add_copy("x", "x", 1, 1024);
  made.save(folder, "run");
  const std::string text = run_kp(folder, {"report", "--all", "run"}).out;
  EXPECT_EQ(row_with(text, "Fills"), "Fills 1.2% 125 ms 1 7.81 KiB");
  EXPECT_EQ(row_with(text, "v (Cuda)"), "v (Cuda) <- a fill 1.2% 125 ms 1 7.81 KiB");
  EXPECT_EQ(row_with(text, "Deep copies"), "Deep copies 3.8% 375 ms 3 1.00 KiB");
  EXPECT_EQ(json_report(folder, "run")["copies"][0]["bytes"], 1024);
}

/// Adds to `lost` the path of each value in `old` that `now` does not have.
void find_lost_values(const json& old, const json& now, const std::string& path, Lines& lost) {
  if (old.is_structured() && old.type() == now.type()) {
    for (const auto& item : old.items()) {
      const json::json_pointer child = json::json_pointer() / item.key();
      if (now.contains(child)) {
        find_lost_values(item.value(), now.at(child), path + child.to_string(), lost);
      } else {
        lost.push_back(path + child.to_string());
      }
    }
    return;
  }
  // A percentile goes through exp2, whose last digit differs between C libraries.
  const bool is_close =
      old.is_number_float() && now.is_number() &&
      std::abs(now.get<double>() - old.get<double>()) <= 1e-12 * old.get<double>();
  if (old != now && !is_close) lost.push_back(path + " is " + now.dump() + ", not " + old.dump());
}

// Users' scripts read these keys, so later releases may only add to them.
TEST(Report, JsonKeepsEveryKeyAndValueOfTheFirstRelease) {
  for (const std::string name : {"version-1", "version-1-merged", "version-1-gpu-interrupted"}) {
    const std::string sample = source_path("tests/data/formats/" + name);
    const Sandbox folder;
    folder.write(name + ".kp.json", read_file(sample + ".kp.json"));
    Lines lost;
    find_lost_values(json::parse(read_file(sample + ".report.json")),
                     json_report(folder, name + ".kp.json"), "", lost);
    EXPECT_THAT(lost, IsEmpty()) << name;
  }
}

TEST(Report, ThePageEmbedsTheJsonReport) {
  const Sandbox folder;
  const std::string profile = source_path("tests/data/formats/version-1-gpu-interrupted.kp.json");
  json report = json_report(folder, profile);
  EXPECT_EQ(report["version"], 1);
  run_kp(folder, {"report", "--html", "page.html", profile});
  const std::string page = folder.read("page.html");
  const std::size_t start = page.find('{', page.find("application/json"));
  report.erase("interrupted");
  EXPECT_EQ(json::parse(page.substr(start, page.find('<', start) - start)), report);
}

TEST(Report, AnUnlabelledKernelHasOneNameInEveryView) {
  const auto lambda_in = [](const std::string& function) {
    return "__nv_dl_wrapper_t<__nv_dl_tag<void (*)(State&), &" + function +
           ", 2u>, View<double*> >";
  };
  const std::string layout = "Kokkos::LayoutLeft, Kokkos::CudaSpace, Kokkos::MemoryTraits<0u> >";
  const Sandbox folder;
  MadeRun made(10);
  const std::size_t step = made.add("step", 9, 1, 0, Kind::region);
  made.add(lambda_in("app::diffuse<float, " + layout), 5, 1, step);
  made.add(lambda_in("app::diffuse<double, " + layout), 1e-6);  // Most views leave its row out.
  made.save(folder, "run");
  const std::string name = "diffuse<...>::{lambda#2} [float]";
  for (const std::string words :
       {"report", "report --all", "report --tree", "report --match float", "diff --all run"}) {
    EXPECT_THAT(run_kp(folder, words_of(words + " run")).out, HasSubstr(' ' + name + "  "))
        << words;
  }
  EXPECT_THAT(run_kp(folder, {"report", "run"}).out, HasSubstr("unlabelled-kernels: " + name));
  run_kp(folder, {"report", "--html", "page.html", "run"});
  EXPECT_THAT(folder.read("page.html"), HasSubstr("::{lambda#2} [float]\""));
  EXPECT_THAT(run_kp(folder, {"report", "--full-names", "run"}).out, Not(HasSubstr("{lambda#2}")));
}

TEST(Report, WideCharactersKeepTheColumnsAligned) {
  const Sandbox folder;
  std::string fits;  // 72 bytes, but only 48 columns.
  for (int repeat = 0; repeat < 8; ++repeat) fits += "熱伝導";
  MadeRun made(10);
  made.add("plain", 3);
  made.add("熱伝導 step", 2);
  made.add(fits, 1);
  made.save(folder, "run");
  const std::string text = run_kp(folder, {"report", "run"}).out;
  EXPECT_THAT(text, HasSubstr(fits));
  const std::string as_columns = replaced(text, "熱伝導", "WWWWWW");
  const std::size_t width = lines_with(as_columns, "plain").at(0).size();
  EXPECT_THAT(lines_with(as_columns, "WW"), ElementsAre(SizeIs(width), SizeIs(width)));
}

TEST(Report, AGpuRankBesideAHostRankGivesOneFigureEverywhere) {
  const Sandbox folder;
  ProfileSum sum;
  for (const int rank : {0, 1}) {
    MadeRun made(10, rank, 2);
    made.add("work", 8);
    if (rank == 0) {
      made.timing = TimingMethod::device;
      CallNode& kernel = made.tree.back();
      kernel.metrics.add(metric::gpu_seconds, 8.0);
      kernel.metrics.add(metric::launch_seconds, kernel.timing.seconds = 0.001);
      made.devices = {8, {{0, {1, 8, {{7, {1, 8}}}}}}};
    }
    made.save(folder, "ranks");
    sum.add(made, "node");
  }
  folder.write("merged/job.kp.json", to_profile_json(std::move(sum).finish()));
  for (const char* path : {"ranks", "merged"}) {
    const std::string all = run_kp(folder, {"report", "--all", path}).out;
    EXPECT_THAT(all,
                AllOf(HasSubstr("timed differently: 1 on the host (rank 1), 1 by the GPU (rank 0)"),
                      Not(HasSubstr("GPU busy"))));
    EXPECT_THAT(row_with(all, "In kernels"), HasSubstr("In kernels 80.0%"));
    EXPECT_THAT(row_with(all, "work"), HasSubstr("work 80.0%"));
    EXPECT_THAT(row_with(run_kp(folder, {"report", "--tree", path}).out, "work"),
                HasSubstr("work 80.0%"));
    EXPECT_THAT(run_kp(folder, {"export", "-f", "folded", path}).out,
                HasSubstr("work 8000000000\n"));
    EXPECT_EQ(json_report(folder, path)["timings"][1],
              json::parse(R"({"timing": "device", "ranks": 1, "rank": 0})"));
  }
}

TEST(Report, TheProcesssPeakStandsBesideTheViews) {
  const Sandbox folder;
  for (const int rank : {0, 1}) {
    MadeRun made(10, rank, 2);
    made.add_peak("Host", "u", 1024);
    made.process_peak_kb = rank == 1 ? 464 * 1024 : 6 * 1024;
    made.save(folder, "run");
  }
  EXPECT_EQ(row_with(run_kp(folder, {"report", "run"}).out, "Whole process"),
            "Whole process (resident) 464 MiB 1");
  const json report = json_report(folder, "run");
  EXPECT_EQ(report.value("process_peak_bytes", 0), 464 << 20);
  EXPECT_EQ(report.value("process_peak_rank", 0), 1);
}

TEST(Report, TheViewsAtThePeakAddUpToIt) {
  const Sandbox folder;
  MadeRun made(10);
  made.add_peak("Host", "large", 90'000'000);
  for (int index = 0; index < 1000; ++index)
    made.memory[0].at_peak.push_back({"small " + std::to_string(index), 1, 10'000});
  made.memory[0].peak_bytes = 100'000'000;
  made.save(folder, "run");
  EXPECT_EQ(row_with(run_kp(folder, {"report", "run"}).out, "others"),
            "(998 others) 10.0% 9.52 MiB");
  EXPECT_THAT(run_kp(folder, {"report", "--all", "run"}).out, Not(HasSubstr("others")));
}

}  // namespace
}  // namespace kp::test
