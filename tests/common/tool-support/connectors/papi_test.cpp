// Against the real PAPI, with a software event, which needs no hardware counters.
#include <dlfcn.h>
#include <gmock/gmock.h>
#include <papi.h>
#include <unistd.h>

#include <future>
#include <nlohmann/json.hpp>

#include "vendor_run.hpp"

namespace kp::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* counter = "perf::TASK-CLOCK";

struct PapiRun : MockRun {
  explicit PapiRun(const Application& application, const MockOptions& options = {})
      : MockRun(tool("papi_connector"), application, {{"PAPI_EVENTS", counter}}, options) {}

  nlohmann::json regions_of(std::size_t thread) const {
    return nlohmann::json::parse(folder.read(".json"))
        .at("threads")
        .at(std::to_string(thread))
        .at("regions");
  }

  /// The names in order of their begins, each after one `>` for each region that encloses it.
  Lines tree(std::size_t thread = 0) const {
    const nlohmann::json regions = regions_of(thread);
    std::map<std::string, std::string> indent_below;
    Lines names;
    for (std::size_t id = 0; id < regions.size(); ++id) {
      const nlohmann::json& region = regions.at(std::to_string(id));
      const std::string indent = indent_below[region.at("parent_region_id").get<std::string>()];
      indent_below[std::to_string(id)] = indent + '>';
      names.push_back(indent + region.at("name").get<std::string>());
    }
    return names;
  }

  Lines short_tree(std::size_t thread = 0) const {
    Lines names = tree(thread);
    for (std::string& name : names) name = replaced(name, "kokkosp_[a-z_]+:", "");
    return names;
  }
};

class Papi : public testing::Test {
  /// Asks PAPI itself, so that a broken connector is no reason to skip.
  void SetUp() override {
    if (is_emulated()) GTEST_SKIP() << "This machine's PAPI is for another processor";
    const Outcome probe = Sandbox().fork({{"PAPI_EVENTS", counter}}, [] {
      void* begin = dlsym(dlopen(KP_PAPI_LIBRARY, RTLD_NOW), "PAPI_hl_region_begin");
      _exit(reinterpret_cast<decltype(&PAPI_hl_region_begin)>(begin)("probe") == PAPI_OK ? 0 : 1);
    });
    if (probe.status == 1) GTEST_SKIP() << "PAPI cannot count " << counter << " on this machine";
  }
};

TEST_F(Papi, EveryEventArrivesWhereTheManualSays) {
  const PapiRun run(send_every_event, MockOptions::gpu());
  EXPECT_THAT(run.tree(),
              ElementsAre("kokkosp_profile_region:my region", ">kokkosp_parallel_for:my for",
                          ">kokkosp_parallel_reduce:my reduce", ">kokkosp_parallel_scan:my scan",
                          ">kokkosp_single:my single", ">kokkosp_deep_copy", ">my section:0"));
  EXPECT_TRUE(run.regions_of(0).at("0").at(counter).contains("read_1"));
  EXPECT_EQ(run.out, banners("PAPI Connector", "PAPI Connector"));
  EXPECT_EQ(run.err, "");
  EXPECT_EQ(run.tool_fences, 10);
}

TEST_F(Papi, AnyLabelLeavesItsJsonValid) {
  const PapiRun run([](MockKokkos& kokkos) { kokkos.parallel_for("a \"b\" \\ \n"); });
  EXPECT_THAT(run.short_tree(), ElementsAre("a \"b\" \\ \n"));
}

TEST_F(Papi, SectionThatOverlapsARegionIsCountedInTwoParts) {
  const PapiRun run([](MockKokkos& kokkos) {
    kokkos.tool.profile_event("outside any region");
    kokkos.push("region");
    const std::uint32_t section = kokkos.start_section("section");
    kokkos.pop();
    kokkos.parallel_for("work");
    kokkos.tool.stop_profile_section(section);
  });
  EXPECT_THAT(run.short_tree(), ElementsAre("region", ">section:0", "section:0", ">work"));
  EXPECT_EQ(run.err, "");
}

TEST_F(Papi, DeepRegionsAreLeftOutAndTheirKernelsKept) {
  const PapiRun run([](MockKokkos& kokkos) {
    for (int level = 0; level < 30; ++level) kokkos.push("level");
    kokkos.parallel_for("work");
    for (int level = 0; level < 30; ++level) kokkos.pop();
    kokkos.parallel_for("after");
  });
  const Lines tree = run.short_tree();
  ASSERT_EQ(tree.size(), 11U);
  EXPECT_EQ(tree[9], ">>>>>>>>>work");
  EXPECT_EQ(tree[10], "after");
  EXPECT_THAT(lines_of(run.err), ElementsAre(HasSubstr("nested too deep")));
}

TEST_F(Papi, KernelsThatThrewDoNotUseUpItsLevels) {
  const PapiRun run([](MockKokkos& kokkos) {
    for (int launch = 0; launch < 25; ++launch) kokkos.begin_for("throws");
    kokkos.parallel_for("work");
  });
  EXPECT_EQ(run.tree().size(), 26U);
}

// Label: threads
TEST_F(Papi, WhatAThreadLeavesOpenOrHandsOverIsStillWritten) {
  const PapiRun run([](MockKokkos& kokkos) {
    const std::uint64_t id = kokkos.begin_for("handed over");
    on_another_thread([&] {
      kokkos.push("abandoned");
      kokkos.end_for(id);
    });
  });
  EXPECT_THAT((std::vector{run.short_tree(0), run.short_tree(1)}),
              testing::UnorderedElementsAre(Lines{"handed over"}, Lines{"abandoned"}));
}

TEST_F(Papi, ExitInsideARegionStillWritesTheCounts) {
  const PapiRun run([](MockKokkos& kokkos) {
    kokkos.push("open");
    kokkos.parallel_for("work", [] { std::exit(3); });
  });
  EXPECT_EQ(run.status, 3);
  EXPECT_THAT(run.short_tree(), ElementsAre("open", ">work"));
}

// Label: threads
TEST_F(Papi, OutputThatARunningThreadPreventsIsReported) {
  const PapiRun run([](MockKokkos& kokkos) {
    std::promise<void> inside;
    std::thread([&] {
      kokkos.push("still running");
      inside.set_value();
      while (true) pause();
    }).detach();
    inside.get_future().wait();
  });
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.folder.files(".json"), IsEmpty());
  EXPECT_THAT(run.err, HasSubstr("PAPI writes no output"));
}

TEST(PapiFailure, NoUsableCounterCostsOneMessage) {
  if (is_emulated()) GTEST_SKIP() << "This machine's PAPI is for another processor";
  // With no such unit, PAPI cannot fall back on its default events on any machine.
  const MockRun run(tool("papi_connector"), send_every_event,
                    {{"PAPI_EVENTS", "absent"}, {"LIBPFM_FORCE_PMU", "absent"}});
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(lines_of(run.err), ElementsAre(HasSubstr("PAPI_EVENTS")));
}

TEST(PapiFailure, MissingLibraryCostsOneMessage) {
  const MockRun run(tool("papi_connector"), send_every_event,
                    {{"KOKKOS_TOOLS_PAPI_LIBRARY", "./absent.so"}});
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(lines_of(run.err), ElementsAre(HasSubstr("no usable PAPI library")));
}

}  // namespace
}  // namespace kp::test
