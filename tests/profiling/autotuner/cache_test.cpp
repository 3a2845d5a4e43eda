#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include "autotuner/tuning_cache.hpp"
#include "mock_tuning.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

constexpr const char* cache_name = "kp-tuning.json";

void run_tuned(const Application& application, const MockOptions& options = {}) {
  MockKokkos kokkos(options);
  kokkos.initialize();
  application(kokkos);
  kokkos.finalize();
}

Outcome tune_in(const Sandbox& folder, const Application& application, Environment settings = {},
                const MockOptions& options = {}) {
  settings["KOKKOS_TOOLS_LIBS"] = tool("autotuner");
  return folder.fork(settings, [&] { run_tuned(application, options); });
}

Lines values_got(const Outcome& run) { return lines_with(run.out, "got "); }

std::string sample_cache() {
  return read_file(source_path("tests/profiling/autotuner/kp-tuning-v1.json"));
}

TEST(TuningCache, Version1IsReadAndWrittenAsItWas) {
  const TuningCache cache = from_tuning_json(sample_cache());
  ASSERT_THAT(cache, SizeIs(3));
  const auto& [key, record] = *cache.rbegin();
  EXPECT_EQ(key.kernel, "transposition");
  EXPECT_EQ(key.inputs, "for 2048x2048");
  EXPECT_EQ(key.threads, 16);
  const TuningRecord::Result result = record.result.value_or(TuningRecord::Result{});
  EXPECT_THAT(result.choice, ElementsAre("64", "4"));
  EXPECT_EQ(result.cost, 0.00075);
  EXPECT_EQ(result.default_cost, 0.0034);
  EXPECT_THAT(cache.begin()->second.trials, SizeIs(2));
  EXPECT_EQ(to_tuning_json(cache), sample_cache());
}

TEST(TuningCache, TheNextRunStartsTunedButNotOnAnotherMachine) {
  const Sandbox folder;
  const Environment settings{{"KOKKOS_TOOLS_OUTPUT_DIR", "new/folder"}};
  tune_in(folder, block_tuning(101), settings);
  const Outcome next = tune_in(folder, block_tuning(2), settings);
  EXPECT_THAT(values_got(next), ElementsAre("got 24", "got 24"));
  EXPECT_THAT(next.out, HasSubstr("26          10  block = 24 (from the cache)"));
  EXPECT_THAT(values_got(tune_in(folder, block_tuning(1), settings, MockOptions::gpu())),
              ElementsAre("got 8"));

  const std::string name = "new/folder/kp-tuning.json";
  const std::string cache = folder.read(name);
  EXPECT_THAT(cache, HasSubstr(R"("candidates":"block: 40 from 1 to 40; minimize cost")"));
  for (const auto& [from, to] : {std::pair{R"("threads":1)", R"("threads":2)"},
                                 std::pair{R"("hardware":")", R"("hardware":"other )"}}) {
    folder.write(name, replaced(cache, from, to));
    EXPECT_THAT(values_got(tune_in(folder, block_tuning(1), settings)), ElementsAre("got 8"));
  }
}

TEST(TuningCache, AnUnfinishedSearchGoesOnAsIfUnbroken) {
  const Lines whole = values_got(tune_in(Sandbox(), block_tuning(91)));
  const Sandbox folder;
  Lines pieced{whole.front()};
  for (int run = 0; run < 3; ++run) {
    const Lines part = values_got(tune_in(folder, block_tuning(31)));
    pieced.insert(pieced.end(), part.begin() + 1, part.end());  // Each run warms up once.
  }
  EXPECT_EQ(pieced, whole);
}

TEST(TuningCache, TrialsFromAnotherDefaultDoNotHoldShorterRunsBack) {
  const Sandbox folder;
  tune_in(folder, block_tuning(61));
  folder.write(cache_name, replaced(folder.read(cache_name), R"("8")", R"("9")"));
  EXPECT_THAT(tune_in(folder, block_tuning(21)).out, HasSubstr("after 20 of"));
  EXPECT_THAT(tune_in(folder, block_tuning(21)).out, HasSubstr("after 40 of"));
}

TEST(TuningCache, RanksThatWriteAtOnceKeepEachOthersEntries) {
  constexpr int ranks = 24;
  const Sandbox folder;
  folder.write(cache_name, sample_cache());
  const Outcome job = folder.fork({{"KOKKOS_TOOLS_LIBS", tool("autotuner")}}, [] {
    std::array<int, 2> gate{};
    if (pipe(gate.data()) != 0) std::exit(9);
    for (int rank = 0; rank < ranks; ++rank) {
      if (fork() != 0) continue;
      run_tuned([&](MockKokkos& kokkos) {
        block_tuning(101, 24, ("block " + std::to_string(rank / 2)).c_str())(kokkos);
        close(gate[1]);
        char none = 0;
        if (read(gate[0], &none, 1) != 0) std::exit(9);  // Returns when all have come this far.
      });
      std::exit(0);
    }
    close(gate[1]);
    while (wait(nullptr) > 0) {
    }
  });
  EXPECT_EQ(job.err, "");
  EXPECT_THAT(from_tuning_json(folder.read(cache_name)), SizeIs(3 + ranks / 2));
  EXPECT_THAT(folder.files(".tmp"), IsEmpty());
}

TEST(TuningCache, ADamagedOrForeignFileIsNamedAndLeftAlone) {
  const std::string sample = sample_cache();
  for (const std::string& text :
       {std::string(), sample.substr(0, 300), std::string(R"({"entries": []})"), std::string("[1]"),
        replaced(sample, R"("version": 1)", R"("version": 2)"), replaced(sample, "0.00075", "-1"),
        replaced(sample, R"("threads":16)", R"("threads":1.5)")}) {
    const Sandbox folder;
    folder.write(cache_name, text);
    const Outcome run = tune_in(folder, block_tuning(101));
    EXPECT_THAT(lines_of(run.err), ElementsAre(HasSubstr(folder.path(cache_name)))) << text;
    EXPECT_THAT(run.out, HasSubstr("block = 24;"));
    EXPECT_EQ(folder.read(""), text);
  }
}

TEST(TuningCache, AChoiceThatIsNoCandidateIsNeverUsed) {
  const Sandbox folder;
  tune_in(folder, block_tuning(101));
  const std::string cache = folder.read(cache_name);
  folder.write(cache_name, replaced(cache, R"("24")", R"("4000")"));
  const Outcome run = tune_in(folder, block_tuning(101));
  EXPECT_THAT(run.err, HasSubstr("not among its candidates"));
  EXPECT_THAT(lines_with(run.out, "4000"), IsEmpty());
  EXPECT_EQ(folder.read(cache_name), cache);
}

TEST(TuningCache, ReadOnlyNeitherSearchesNorWritesAndOffDoesNotRead) {
  const Environment read_only{{"KOKKOS_TOOLS_TUNER_READ_ONLY", "on"}};
  const Sandbox folder;
  EXPECT_THAT(values_got(tune_in(folder, block_tuning(50), read_only)), Each("got 8"));
  EXPECT_THAT(folder.files(), IsEmpty());

  tune_in(folder, block_tuning(101));
  const std::string cache = folder.read(cache_name);
  EXPECT_THAT(values_got(tune_in(folder, block_tuning(1), read_only)), ElementsAre("got 24"));
  const Outcome off = tune_in(folder, block_tuning(101, 30), {{"KOKKOS_TOOLS_TUNER_CACHE", "off"}});
  EXPECT_THAT(off.out, HasSubstr("block = 30;"));
  EXPECT_EQ(folder.read(cache_name), cache);
}

}  // namespace
}  // namespace kp::test
