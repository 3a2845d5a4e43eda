#include <gmock/gmock.h>

#include <cmath>
#include <set>
#include <thread>

#include "mock_tuning.hpp"
#include "support/reports.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

detail::TileRequest square_on(const char* back_end, std::int64_t side = 4096) {
  return {"square", back_end, "", 1, 2, 1, INT32_MAX, 512, 0, {}, {side, side}, {16, 2}, {}};
}

Application tile_launches(int count, const char* back_end = "Cuda") {
  return [=](MockKokkos& kokkos) {
    for (int launch = 0; launch < count; ++launch) {
      const auto tile = MockTuning::tuned_for(kokkos, square_on(back_end));
      std::printf("ran %dx%d\n", static_cast<int>(tile[0]), static_cast<int>(tile[1]));
    }
  };
}

std::set<std::string> tiles_run(const Outcome& run) {
  const Lines lines = lines_with(run.out, "ran ");
  return {lines.begin(), lines.end()};
}

MockTuning::Values team_of(MockTuning& tuning, const std::string& label) {
  return {tuning.output(label + "_vector_length", MockTuning::fraction()),
          tuning.output(label + "_team_size", MockTuning::fraction())};
}

TEST(Variables, TheGoalIsMetAndReported) {
  const MockRun run(tool("autotuner"), block_tuning(101), {}, MockOptions::gpu());
  EXPECT_EQ(lines_with(run.out, "got ").back(), "got 24");
  EXPECT_THAT(run.out, testing::EndsWith("\nAutotuner\n"
                                         "     default        best  choice\n"
                                         "block (Cuda; minimize cost)\n"
                                         "          26          10  block = 24\n"
                                         "                          in the source: block = 24;\n"));
  EXPECT_EQ(run.tool_fences, 0);
  EXPECT_EQ(run.err, "");
}

TEST(Variables, StringsAndDoublesAreMaximizedForEachInput) {
  const MockRun run(tool("autotuner"), [](MockKokkos& kokkos) {
    MockTuning tuning(kokkos);
    std::vector<abi::TuningString> names{{"cg"}, {"gmres"}, {"lu"}};
    const MockTuning::Values outputs{
        tuning.output("solver", {abi::ValueType::text,
                                 abi::Category::categorical,
                                 abi::Quantity::set,
                                 {{names.size(), names.data()}},
                                 nullptr}),
        tuning.output("damping", MockTuning::open_numbers(0, 1, 0.25))};
    names.assign(3, {"gone"});
    abi::VariableValue size = tuning.input("size");
    abi::VariableValue rate = tuning.input("rate", abi::ValueType::number);
    for (int launch = 0; launch < 200; ++launch) {
      size.value.integer = launch % 2;
      const std::size_t context = tuning.begin_context();
      const MockTuning::Values got = tuning.request({size}, outputs);
      tuning.declare_goal(rate, true);
      const std::string solver = got[0].value.text.data();
      rate.value.number = (solver == (launch % 2 == 0 ? "lu" : "cg") ? 5 : 1) + got[1].value.number;
      if (got[1].value.number == 0.25) rate.value.number = NAN;
      tuning.end_context(context, rate);
    }
  });
  EXPECT_THAT(lines_with(run.out, "solver, damping ("),
              ElementsAre(HasSubstr("(size = 0; Serial; maximize rate)"), HasSubstr("(size = 1;")));
  EXPECT_THAT(lines_with(run.out, "  -        5.75  "),
              ElementsAre(HasSubstr("solver = \"lu\", damping = 0.75"), HasSubstr("\"cg\"")));
}

TEST(Variables, RangesOfAnyWidthStayWithinTheirBounds) {
  const MockRun run(tool("autotuner"), [](MockKokkos& kokkos) {
    MockTuning tuning(kokkos);
    MockTuning::Values outputs{tuning.output("wide", MockTuning::integers(INT64_MIN, INT64_MAX, 0)),
                               tuning.output("odd", MockTuning::integers(-3, 100000, 2)),
                               tuning.output("smooth", MockTuning::open_numbers(0, 1, 0)),
                               tuning.output("none", MockTuning::integers(5, 4, 1))};
    outputs[1].value.integer = 1;
    outputs[2].value.number = 0.5;
    for (int launch = 0; launch < 101; ++launch) {
      const std::size_t context = tuning.begin_context();
      const MockTuning::Values got = tuning.request({}, outputs);
      const std::int64_t odd = got[1].value.integer;
      const double smooth = got[2].value.number;
      if (odd % 2 == 0 || odd < -3 || odd > 100000 || smooth <= 0 || smooth >= 1) std::exit(9);
      if (got[3].value.integer != 0) std::exit(9);
      tuning.end_context(context);
    }
  });
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.out, HasSubstr("in the source: wide = "));
  EXPECT_EQ(run.err, "kp: none has no candidates, and is not tuned\n");
}

TEST(Variables, AnOuterSearchWaitsForKokkossAndIgnoresItsEnds) {
  const MockRun run(tool("autotuner"), [](MockKokkos& kokkos) {
    MockTuning tuning(kokkos);
    const abi::VariableValue block = tuning.output("block", MockTuning::integers(0, 9, 1));
    abi::VariableValue cost = tuning.input("cost");
    const MockTuning::Values team = team_of(tuning, "inner");
    for (int launch = 0; launch < 200; ++launch) {
      const std::size_t context = tuning.begin_context();
      tuning.declare_goal(cost);
      cost.value.integer = 20 - tuning.request({}, {block})[0].value.integer;
      if (launch == 30) std::printf("early cost %d\n", static_cast<int>(cost.value.integer));
      tuning.launch("inner", team);
      tuning.end_context(0);  // As after a fixed occupancy. The next kernel gets our id.
      tuning.launch("plain");
      tuning.end_context(context, cost);
      tuning.undo_stray_end();
    }
  });
  EXPECT_THAT(run.out, HasSubstr("early cost 20\n"));
  EXPECT_THAT(lines_with(run.out, "in the source"),
              ElementsAre(HasSubstr("block = 9;"), HasSubstr("int lanes = ")));
}

TEST(KokkosHooks, TeamsAndOccupancyGetValidAnswersAndSettleOutOfOtherToolsSight) {
  const auto launches = [](int count) {
    return [count](MockKokkos& kokkos) {
      MockTuning tuning(kokkos);
      const std::string stem(70, 'k');  // Longer than Kokkos's input for the name.
      const MockTuning::Values team = team_of(tuning, stem + "1");
      abi::VariableValue occupancy = tuning.output(stem + "2", MockTuning::integers(5, 100, 5));
      occupancy.value.integer = 100;
      for (int launch = 0; launch < count; ++launch) {
        for (const abi::VariableValue& got : tuning.launch(stem + "1", team)) {
          if (got.value.number <= 0 || got.value.number >= 0.999) std::exit(9);
        }
        const std::int64_t percent = tuning.launch(stem + "2", {occupancy})[0].value.integer;
        if (percent < 5 || percent > 100 || percent % 5 != 0) std::exit(9);
      }
    };
  };
  const MockRun run(tool("autotuner"), launches(300), {}, MockOptions::gpu());
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(lines_with(run.out, "in the source"),
              ElementsAre(HasSubstr("int lanes = "), HasSubstr("DesiredOccupancy{")));
  EXPECT_THAT(run.folder.read("kp-tuning.json"),
              HasSubstr("\"vector_length fraction: 7 from 0.071 to 0.929; team_size fraction: 11 "
                        "from 0.045 to 0.955\""));
  // Two for each trial. A search ends with the last whole round that fits into 99.
  EXPECT_THAT(run.tool_fences, testing::AllOf(testing::Ge(2 * 2 * 96), testing::Le(2 * 2 * 99)));

  const MockRun logged(tools({"autotuner", "kernel_logger"}), launches(5), {}, MockOptions::gpu());
  EXPECT_GT(logged.tool_fences, 0);
  EXPECT_THAT(logged_fences(logged.out), IsEmpty());
}

void ask_for_tiles(MockKokkos& kokkos) {
  MockTuning tuning(kokkos);
  std::printf("before\n");
  const MockTuning::Values tile{tuning.output("md_tile_size_0", MockTuning::fraction()),
                                tuning.output("md_tile_size_1", MockTuning::fraction())};
  for (int launch = 0; launch < 101; ++launch) tuning.launch("md", tile);
}

TEST(KokkosHooks, ARequestForTilesEndsTheRunWithTheWaysOut) {
  const MockRun run(tool("autotuner"), ask_for_tiles);
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(run.out, "before\n");
  for (const char* part : {"\"md\"", "miscounts", "--kokkos-tune-internals", "kp::tuned_for",
                           "KOKKOS_TOOLS_TUNER_TRUST_TILES"}) {
    EXPECT_THAT(run.err, HasSubstr(part));
  }
}

TEST(KokkosHooks, TilesAreTunedOnlyOnTrustAndALookalikeStopsNothing) {
  const MockRun trusting(tool("autotuner"), ask_for_tiles,
                         {{"KOKKOS_TOOLS_TUNER_TRUST_TILES", "on"}});
  EXPECT_THAT(trusting.out, HasSubstr("tile_size_1 fraction = "));
  EXPECT_THAT(MockRun(tool("autotuner"), block_tuning(101, 24, "my_tile_size_0")).out,
              HasSubstr("my_tile_size_0 = 24;"));
}

TEST(KokkosHooks, TilesAreTunedIfEveryKokkosInTheProcessCountsThemRight) {
  const auto with_versions = [](const std::vector<const char*>& versions) {
    MockOptions options;
    options.initializes_tool = false;  // The mock would declare a version of its own.
    const auto application = [&](MockKokkos& kokkos) {
      kokkos.tool.init_library(0, 20240906, 0, nullptr);
      for (const char* version : versions) kokkos.tool.declare_metadata("Kokkos Version", version);
      ask_for_tiles(kokkos);
    };
    const MockRun run(tool("autotuner"), application, {}, options);
    return run.status == 0 ? lines_with(run.out, "tile_size_1 fraction = ").size() : 0;
  };
  for (const char* sound : {"5.2.2", "5.10.0", "6.0.0"})
    EXPECT_EQ(with_versions({sound}), 1U) << sound;
  for (const char* faulty : {"5.2.1", "5.1.99", "4.7.3", "unknown"})
    EXPECT_EQ(with_versions({faulty}), 0U) << faulty;
  EXPECT_EQ(with_versions({}), 0U);
  EXPECT_EQ(with_versions({"5.0.2", "5.2.2"}), 0U);
}

TEST(ExplicitTiles, FencesEndOnceSettledAndNeverComeOnAHost) {
  const MockRun settled(tool("autotuner"), tile_launches(100), {}, MockOptions::gpu());
  const MockRun longer(tool("autotuner"), tile_launches(300), {}, MockOptions::gpu());
  EXPECT_THAT(settled.out, HasSubstr("in the source"));
  EXPECT_THAT(tiles_run(settled), SizeIs(30));
  EXPECT_GT(settled.tool_fences, 100);
  EXPECT_LE(longer.tool_fences, 2 * 99);
  EXPECT_EQ(
      MockRun(tool("autotuner"), tile_launches(9, "Serial"), {}, MockOptions::gpu()).tool_fences,
      0);
}

TEST(ExplicitTiles, WithoutAFenceNothingIsTriedOrReportedAsATime) {
  const MockRun off(tool("autotuner"), tile_launches(50), {{"KOKKOS_TOOLS_GLOBALFENCES", "off"}},
                    MockOptions::gpu());
  const MockRun inside_kernel(
      tool("autotuner"),
      [](MockKokkos& kokkos) {
        kokkos.parallel_for(
            "host", [&] { tile_launches(50)(kokkos); }, serial_device);
      },
      {}, MockOptions::gpu());
  for (const MockRun* run : {&off, &inside_kernel}) {
    EXPECT_EQ(run->tool_fences, 0);
    EXPECT_THAT(tiles_run(*run), ElementsAre("ran 16x2"));
    EXPECT_THAT(run->out, HasSubstr("could not be measured"));
    EXPECT_THAT(run->folder.files(), IsEmpty());
  }
}

// Label: threads
TEST(ExplicitTiles, ThreadsShareOneSearch) {
  const MockRun run(tool("autotuner"), [](MockKokkos& kokkos) {
    std::thread other([&] { tile_launches(300, "Serial")(kokkos); });
    tile_launches(300, "Serial")(kokkos);
    other.join();
    tile_launches(100, "Serial")(kokkos);  // Launches that overlapped were no trials.
  });
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(lines_with(run.out, "in the source"), SizeIs(1));
}

TEST(ExplicitTiles, ExtentsThatKeepChangingKeepTheDefaultAndAreBounded) {
  const MockRun run(tool("autotuner"), [](MockKokkos& kokkos) {
    for (std::int64_t side = 100; side < 400; ++side) {
      if (MockTuning::tuned_for(kokkos, square_on("Serial", side))[0] != 16) std::exit(9);
    }
  });
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(lines_with(run.out, "square (for "), SizeIs(100));
  EXPECT_THAT(run.err, HasSubstr("further ones are not tuned"));
}

TEST(NothingTuned, TheLikelyCauseIsGiven) {
  const Application idle = [](MockKokkos& kokkos) { kokkos.parallel_for("work"); };
  const Application no_flag = [](MockKokkos& kokkos) {
    const MockTuning tuning(kokkos);
    kokkos.parallel_for("work");
  };
  const Application closed = [](MockKokkos& kokkos) { MockTuning(kokkos).launch("work"); };
  EXPECT_THAT(MockRun(tools({"kernel_timer", "autotuner"}), idle).out, HasSubstr("only the first"));
  EXPECT_THAT(MockRun(tool("autotuner"), idle).out, HasSubstr("Kokkos_ENABLE_TUNING"));
  EXPECT_THAT(MockRun(tool("autotuner"), no_flag).out, HasSubstr("--kokkos-tune-internals"));
  EXPECT_THAT(MockRun(tool("autotuner"), closed).out, HasSubstr("no policy left"));
}

}  // namespace
}  // namespace kp::test
