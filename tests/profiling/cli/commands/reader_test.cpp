#include <gmock/gmock.h>

#include <filesystem>

#include "formats/dat.hpp"
#include "formats/profile_json.hpp"
#include "formats/timer_json.hpp"
#include "model/profile_sum.hpp"
#include "support/demo.hpp"
#include "support/reports.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

std::string sample_path(const std::string& name) {
  return source_path("tests/data/upstream/timer/" + name);
}

Outcome kp_reader(std::vector<std::string> arguments, const Sandbox& folder = Sandbox()) {
  arguments.insert(arguments.begin(), program("kp_reader"));
  return folder.run(arguments);
}

void expect_sample(const std::vector<std::string>& arguments, const std::string& sample) {
  const Outcome run = kp_reader(arguments);
  EXPECT_EQ(run.out, upstream_sample("timer/" + sample)) << sample;
  EXPECT_EQ(run.err, "");
  EXPECT_EQ(run.status, 0);
}

TEST(Reader, MatchesUpstreamByteForByte) {
  for (const std::string pid : {"1001", "1003", "1037", "2001", "2002"}) {
    const std::string stem = "node0-" + pid;
    const std::string file = sample_path(stem + ".dat");
    expect_sample({file}, stem + ".reader.txt");
    expect_sample({"--delimiter", ",", file}, stem + ".reader-comma.txt");
    expect_sample({"--fixed-width", "1", file}, stem + ".reader-fixed.txt");
  }
  expect_sample({sample_path("node0-1001.dat"), sample_path("node0-1037.dat")},
                "mixed-versions.reader.txt");
}

TEST(Reader, OptionsMayComeAnywhere) {
  const std::string first = sample_path("node0-2001.dat");
  const std::string second = sample_path("node0-2002.dat");
  expect_sample({first, second, "--fixed-width", "0"}, "both-ranks.reader.txt");
  expect_sample({first, "--delimiter", ",ignored", second}, "both-ranks.reader-comma.txt");
  expect_sample({first, second, "--fixed-width=1"}, "both-ranks.reader-fixed.txt");
}

TEST(Reader, UnknownOptionIsNamedAndIgnored) {
  const Outcome run = kp_reader({"--colour", sample_path("node0-1001.dat")});
  EXPECT_EQ(run.out, upstream_sample("timer/node0-1001.reader.txt"));
  EXPECT_EQ(run.err, "kp_reader: ignoring --colour\n");
}

TEST(Reader, HelpAndWrongUse) {
  for (const char* name : {"kp_reader", "kp_json_writer"}) {
    const Outcome help = Sandbox().run({program(name), "--help"});
    EXPECT_EQ(help.status, 0);
    EXPECT_THAT(help.out, AllOf(HasSubstr(name), HasSubstr("folders")));
    const Outcome bare = Sandbox().run({program(name)});
    EXPECT_EQ(bare.status, 255);
    EXPECT_EQ(bare.err, help.out);
  }
  const Outcome no_value = kp_reader({sample_path("node0-1001.dat"), "--delimiter"});
  EXPECT_EQ(no_value.status, 255);
  EXPECT_THAT(no_value.err, HasSubstr("--delimiter"));
}

TEST(Reader, BadFileIsNamedWithTheCause) {
  const Sandbox folder;
  const std::string good = upstream_sample("timer/node0-1001.dat");
  const std::string json = upstream_sample("timer/node0-1002.json");
  const std::map<std::string, std::pair<std::string, std::string>> contents_and_cause{
      {"empty.dat", {"", "empty"}},
      {"cut.dat", {good.substr(0, 100), "cut short in record 2"}},
      {"short.dat", {"abc", "under 8 bytes"}},
      {"text.dat", {"0.5 1.5 2.5\n", "not a kernel timer's"}},
      {"zeros.dat", {std::string(64, '\0'), "damaged"}},
      {"absurd.dat", {good.substr(0, 8) + std::string(64, '\xff'), "impossible length"}},
      {"cut.json", {json.substr(0, 500), "cut short"}},
      {"negative.json", {replaced(json, ": 3,", ": -3,"), "call-count"}},
      {"other.json", {upstream_sample("serial.json"), "not a kernel timer's"}},
      {"deep.json", {"{\"kernel-data\":" + std::string(100000, '['), "nested over 64"}},
      {"calls.json", {replaced(json, ": 3,", ": 18446744073709551615,"), "number of calls"}},
      {"calls.dat", {to_dat({1, {{Kind::single, "a", {UINT64_MAX, 1}}}}), "number of calls"}},
      {"long.dat",
       {good.substr(0, 8) + std::string(64, '\x7f').replace(4, 4, 4, '\0'), "impossible length"}}};
  const auto expect_refused = [&](const std::string& name, const std::string& cause) {
    for (const char* reader : {"kp_reader", "kp_json_writer"}) {
      const Outcome run = folder.run({program(reader), sample_path("node0-1001.dat"), name});
      EXPECT_EQ(run.status, 1) << name;
      EXPECT_EQ(run.out, "");
      EXPECT_THAT(lines_of(run.err),
                  testing::ElementsAre(AllOf(HasSubstr(name + ": "), HasSubstr(cause))));
    }
  };
  expect_refused("missing.dat", "No such file");
  expect_refused(".", "holds no");
  for (const auto& [name, file] : contents_and_cause) {
    folder.write(name, file.first);
    expect_refused(name, file.second);
  }
}

TEST(Reader, HugeOrEndlessFileIsRefusedUnread) {
  const Sandbox folder;
  folder.write("huge.json", "{");
  std::filesystem::resize_file(folder.path("huge.json"), 3ULL << 30U);  // A hole, on no disk.
  EXPECT_THAT(kp_reader({"huge.json"}, folder).err,
              HasSubstr("huge.json: the file has over 2 GiB"));
  EXPECT_THAT(kp_reader({"/dev/zero"}).err, HasSubstr("record 1 has an impossible length"));
}

TEST(Reader, ReadsAPipe) {
  const Outcome run = Sandbox().run({"sh", "-c", R"(cat "$1" | "$0" /dev/stdin)",
                                     program("kp_reader"), sample_path("node0-1001.dat")});
  EXPECT_EQ(run.out, upstream_sample("timer/node0-1001.reader.txt"));
}

TEST(Reader, RanksWithOtherKernelsInAnotherOrderAddUp) {
  const Sandbox folder;
  const KernelRow a{Kind::parallel_for, "a", {1, 1}};
  const KernelRow region_a{Kind::region, "a", {10, 1}};
  const KernelRow b{Kind::parallel_for, "b", {100, 1}};
  folder.write("1.dat", to_dat({1, {a, b}}));
  folder.write("2.dat", to_dat({1, {region_a, b, a}}));
  folder.write("3.dat", to_dat({1, {b, b, region_a, a}}));
  EXPECT_EQ(calls_of(timer_rows(kp_reader({"."}, folder).out)),
            (Calls{{"ParFor a", 3}, {"ParFor b", 400}, {"Region a", 20}}));
}

TEST(Reader, BracketsInALabelAreNoNesting) {
  const Sandbox folder;
  const std::string label = "\\\"" + std::string(100, '[');
  folder.write("1.json", to_writer_json({1, {{Kind::single, label, {7, 1}}}}));
  EXPECT_EQ(calls_of(timer_rows(kp_reader({"1.json"}, folder).out)),
            (Calls{{"Single " + label, 7}}));
}

TEST(Reader, ProfileFromANewerVersionIsNamedAsSuchWhateverItHolds) {
  const Sandbox folder;
  folder.write("1.kp.json", R"({"format": "kp-profile", "version": 1000, "tree": "all new"})");
  EXPECT_THAT(kp_reader({"."}, folder).err,
              AllOf(HasSubstr("1.kp.json: "), HasSubstr("newer kp"), HasSubstr("1000")));
}

TEST(Reader, ReadsUpstreamsJsonAsEditorsSaveIt) {
  const Sandbox folder;
  folder.write("saved.json",
               "\xEF\xBB\xBF" + replaced(upstream_sample("timer/node0-1002.json"), "\n", "\r\n"));
  const Rows rows = timer_rows(kp_reader({"saved.json"}, folder).out);
  EXPECT_EQ(calls_of(rows), calls_of(timer_rows(upstream_sample("timer/node0-1001.reader.txt"))));
  EXPECT_EQ(rows.at("Region step").seconds, 0.031156);
}

TEST(Reader, FolderCountsEachProcessOnceAndSkipsOtherFiles) {
  const MockRun run(tools({"kernel_timer", "kernel_timer_json", "space_time_stack"}), run_demo,
                    {{"KOKKOS_TOOLS_TIMER_JSON", "1"},
                     {"KOKKOS_TOOLS_TIMER_BINARY", "1"},
                     {"KOKKOS_PROFILE_EXPORT_JSON", "1"}});
  const std::string dat = run.folder.files(".dat").at(0);
  const std::string json = replaced(dat, "dat$", "json");
  EXPECT_EQ(calls_of(timer_rows(kp_reader({json}, run.folder).out)),
            calls_of(timer_rows(kp_reader({dat}, run.folder).out)));

  run.folder.write("renamed.dat", upstream_sample("timer/node0-1001.dat"));
  run.folder.write("node0-1002.json", upstream_sample("timer/node0-1002.json"));
  run.folder.write("sum.json", upstream_sample("timer/node0-1001.writer.json"));
  run.folder.write("results.dat", "x y\n1 2\n");
  run.folder.write("field-100.dat", "0 1.5 2.5 3.5\n");
  run.folder.write("node0-4001-0.json", "[\n]\n");
  const Outcome read = kp_reader({"."}, run.folder);
  EXPECT_EQ(read.err, "");
  EXPECT_EQ(timer_rows(read.out).at("ParFor axpy").calls, 9U);
  EXPECT_EQ(timer_rows(read.out).at("Region step").calls, 9U);
}

TEST(Reader, ReadsProfilesAndCountsTheirProcessOnce) {
  const MockRun run(tools({"profile", "kernel_timer", "kernel_timer_json"}), run_demo);
  const std::string profile = run.folder.files(".kp.json").at(0);
  const Calls calls = calls_of(timer_rows(kp_reader(run.folder.files(".dat"), run.folder).out));
  EXPECT_EQ(calls.at("ParFor axpy"), 3U);
  EXPECT_EQ(calls_of(timer_rows(kp_reader({profile}, run.folder).out)), calls);
  EXPECT_EQ(calls_of(timer_rows(kp_reader({"."}, run.folder).out)), calls);

  run.folder.write("node0-7.kp.json", run.folder.read(profile));
  run.folder.write("node0-8.kp.json.node0-8.tmp", "{");
  EXPECT_EQ(timer_rows(kp_reader({"."}, run.folder).out).at("ParFor axpy").calls, 6U);
}

TEST(Reader, CountsTheRanksOfAMergedProfileOnce) {
  const Sandbox folder;
  const auto calls = [&] { return timer_rows(kp_reader({"."}, folder).out).at("ParFor a").calls; };
  Profile profile;
  profile.tree.push_back({0, Kind::parallel_for, "a", {1, 1}});
  ProfileSum job;
  for (const std::string process : {"node-9", "node-7", "node-8"}) {
    job.add(profile, process);
    folder.write(process + '-' + std::to_string(profile.run.rank) + ".json",
                 to_ranked_timer_json(flatten(profile), profile.run.rank));
    ++profile.run.rank;
  }
  folder.write("node-9.kp.json", to_profile_json(std::move(job).finish()));
  EXPECT_EQ(calls(), 3U);
  for (const char* file : {"node-8.dat", "node-9.dat"}) {
    folder.write(file, to_dat(flatten(profile)));
    EXPECT_EQ(calls(), 3U) << file;
  }
  folder.write("job.json", folder.read("node-9.kp.json"));
  for (const auto& [first, second] : {std::pair{"node-9.kp.json", "node-9.dat"},
                                      {"./node-9.kp.json", "node-8.dat"},
                                      {"node-8.dat", "job.json"}}) {
    EXPECT_EQ(timer_rows(kp_reader({first, second}, folder).out).at("ParFor a").calls, 3U) << first;
  }
}

TEST(Reader, FilesThatOnlyLookLikeOneProcesssBothCount) {
  const Sandbox folder;
  folder.write("node-7.dat", upstream_sample("timer/node0-1001.dat"));
  folder.write("node-7-1234.json", upstream_sample("timer/node0-1002.json"));
  EXPECT_EQ(timer_rows(kp_reader({"."}, folder).out).at("ParFor axpy").calls, 6U);
  EXPECT_THAT(kp_reader({"node-7.dat", "node-7.json"}, folder).err,
              HasSubstr("node-7.json: No such file"));
}

TEST(JsonWriter, MatchesUpstreamButForItsTwoLaterChanges) {
  for (const auto& [stem, kernels] : {std::pair{"node0-1001", "10"}, {"node0-1003", "2"}}) {
    std::string expected = upstream_sample("timer/" + std::string(stem) + ".writer.json");
    expected = replaced(expected, R"("unique-kernel-calls" : \d+)",
                        std::string(R"("unique-kernel-calls" : )") + kernels);
    expected = replaced(expected, R"re(( +)"kernel-name"(: "(solve|setup|step)",\n))re",
                        R"($1"region-name"$2$&)");
    EXPECT_EQ(Sandbox().run({program("kp_json_writer"), sample_path(stem) + ".dat"}).out, expected);
  }
}

}  // namespace
}  // namespace kp::test
