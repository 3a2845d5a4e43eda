#include <gmock/gmock.h>

#include <algorithm>
#include <utility>

#include "support/demo.hpp"
#include "support/every_event.hpp"
#include "support/reports.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Without what changes from run to run: the real numbers, and so the order of the rows.
Lines stack_layout(const std::string& report) {
  Lines lines = lines_of(replaced(report, R"([| ]*\|-> |\d+\.\d+(e[-+]\d\d)?|\d+ kB\n\nEND)", "#"));
  const auto is_row = [](const std::string& line) { return line.rfind('#', 0) == 0; };
  for (auto row = lines.begin(); (row = std::find_if(row, lines.end(), is_row)) != lines.end();) {
    const auto end = std::find_if_not(row, lines.end(), is_row);
    std::sort(std::exchange(row, end), end);
  }
  return lines;
}

TEST(SpaceTimeStack, TextHasUpstreamsLayoutRowsAndMemory) {
  const MockRun run(tool("space_time_stack"), run_demo, {}, MockOptions::no_threshold());
  const std::string sample = upstream_sample("serial-threshold0.txt");
  EXPECT_EQ(stack_layout(run.out), stack_layout(sample));
  EXPECT_EQ(calls_of(top_down_rows(run.out)), calls_of(top_down_rows(sample)));
  EXPECT_EQ(calls_of(bottom_up_rows(run.out)), calls_of(bottom_up_rows(sample)));
  EXPECT_EQ(memory_block(run.out, "HOST"), memory_block(sample, "HOST"));
}

TEST(SpaceTimeStack, JsonReplacesTheTextAndHasUpstreamsLayout) {
  const MockRun run(tool("space_time_stack"), run_demo, {{"KOKKOS_PROFILE_EXPORT_JSON", "0"}},
                    MockOptions::no_threshold());
  EXPECT_EQ(run.out, "");
  const auto layout = [](const std::string& text) {
    Lines lines = lines_of(replaced(text, R"(\d+\.\d(\de[-+]\d\d)?|0x[0-9a-f]+)", "#"));
    std::sort(lines.begin(), lines.end());
    return lines;
  };
  EXPECT_EQ(layout(run.folder.read("noname.json")), layout(upstream_sample("serial.json")));
}

TEST(SpaceTimeStack, JsonItemsNameTheirParents) {
  const MockRun run(
      tool("space_time_stack"),
      [](MockKokkos& kokkos) {
        kokkos.region("a", [&] { kokkos.region("b", [&] { kokkos.single("c"); }); });
      },
      {{"KOKKOS_PROFILE_EXPORT_JSON", "1"}}, MockOptions::no_threshold());
  EXPECT_THAT(lines_with(run.folder.read("noname.json"), "id\" : "),
              ElementsAre(R"("parent-id" : "0x1",)", R"("id" : "0x2",)", R"("parent-id" : "0x2",)",
                          R"("id" : "0x3",)", R"("parent-id" : "0x3",)", R"("id" : "0x4",)"));
}

TEST(SpaceTimeStack, ShowsKernelsRegionsCopiesAndMemory) {
  const MockRun run(tool("space_time_stack"), send_every_event, {}, MockOptions::no_threshold());
  EXPECT_EQ(calls_of(top_down_rows(run.out)),
            (Calls{{"my region [region]", 1},
                   {"my region [region]/my for [for]", 1},
                   {"my region [region]/my reduce [reduce]", 1},
                   {"my region [region]/my scan [scan]", 1},
                   {"my region [region]/my single [single]", 1},
                   {R"(my region [region]/"my destination"="my source" (HOST->HOST) [copy])", 1}}));
  EXPECT_EQ(memory_block(run.out, "HOST").back(), "  100.0% my region/my view");
}

TEST(SpaceTimeStack, AllocationInNestedKernelsHasThePathOfThoseThatDidNotThrow) {
  for (const std::string ending : {"ab", "b", ""}) {
    const auto application = [&](MockKokkos& kokkos) {
      kokkos.region("step", [&] {
        const std::uint64_t a = kokkos.begin_for("a");
        const std::uint64_t b = kokkos.begin_for("b");
        kokkos.region("inner", [&] { kokkos.allocate("view", 0x1000, 1024); });
        if (!ending.empty()) kokkos.end_for(b);
        if (ending == "ab") kokkos.end_for(a);
      });
    };
    const MockRun run(tool("space_time_stack"), application, {}, MockOptions::no_threshold());
    std::string path = "  100.0% step/";
    for (const char kernel : ending) path += {kernel, '/'};
    EXPECT_EQ(memory_block(run.out, "HOST").back(), path + "inner/view");
    EXPECT_THAT(calls_of(top_down_rows(run.out)),
                testing::AllOf(testing::SizeIs(4), testing::Each(testing::Pair(testing::_, 1))));
  }
}

TEST(SpaceTimeStack, CudaBlockIsThePeakOfAllCudaSpacesTogether) {
  const MockRun run(tool("space_time_stack"), [](MockKokkos& kokkos) {
    kokkos.allocate("early", 0x1000, 3072, "Cuda");
    kokkos.free("early", 0x1000, 3072, "Cuda");
    kokkos.allocate("device", 0x1000, 1024, "Cuda");
    kokkos.allocate("managed", 0x1000, 3072, "CudaUVM");
  });
  EXPECT_THAT(memory_block(run.out, "CUDA"), ElementsAre("MAX MEMORY ALLOCATED: 4.0 kB", testing::_,
                                                         "  75.0% managed", "  25.0% device"));
}

struct ThresholdRun : MockRun {
  explicit ThresholdRun(std::vector<std::string> words, const Environment& environment = {})
      : MockRun(
            tool("space_time_stack"),
            [](MockKokkos& kokkos) { kokkos.parallel_for("work", [] { sleep_ms(50); }); },
            environment, MockOptions::with_arguments(std::move(words))) {}

  bool shows_row() const { return !top_down_rows(out).empty(); }
};

TEST(SpaceTimeStack, BottomUpTreeIsCutOnlyWhereItIsBothDeepAndWide) {
  const auto nest = [](int depth) {
    return [depth](MockKokkos& kokkos) {
      for (int step = 0; step < depth; ++step) kokkos.push(std::to_string(step));
      for (int step = 0; step < depth; ++step) kokkos.pop();
    };
  };
  const MockRun whole(tool("space_time_stack"), nest(100), {}, MockOptions::no_threshold());
  EXPECT_EQ(whole.err, "");
  EXPECT_EQ(lines_with(whole.out, " [region]").size(), 100U + 100 * 101 / 2);

  const MockRun cut(tool("space_time_stack"), nest(300), {}, MockOptions::no_threshold());
  EXPECT_THAT(lines_of(cut.err), testing::ElementsAre(testing::EndsWith("it stops at level 72")));
  EXPECT_EQ(lines_with(cut.out, " [region]").size(), 300U + 72 * (300 + 229) / 2);
}

TEST(SpaceTimeStack, ThresholdComesByFlagOrVariable) {
  for (const char* variable : {"101", "101%", "app 101"}) {
    const ThresholdRun run(words_of(variable), {{"KOKKOS_TOOLS_ARGS", variable}});
    EXPECT_FALSE(run.shows_row()) << variable;
    EXPECT_EQ(run.err, "");
  }
  EXPECT_FALSE(ThresholdRun({"./app", "100.5"}).shows_row());
  EXPECT_TRUE(ThresholdRun({"101"}).shows_row());  // A program of that name.
  EXPECT_EQ(ThresholdRun({"kokkos_tools_impl_unset_option"}).err, "");
}

TEST(SpaceTimeStack, BadThresholdGetsOneMessageAndTheDefault) {
  for (const std::string bad : {"high", "101 102", "-1", "101,5", "nan"}) {
    const ThresholdRun run(words_of("./app " + bad));
    EXPECT_EQ(run.status, 0);
    EXPECT_TRUE(run.shows_row()) << bad;
    EXPECT_THAT(lines_of(run.err), ElementsAre(HasSubstr('"' + bad + '"')));
  }
}

}  // namespace
}  // namespace kp::test
