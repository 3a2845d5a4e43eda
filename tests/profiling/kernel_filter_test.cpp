#include <gmock/gmock.h>

#include "support/demo.hpp"
#include "support/every_event.hpp"
#include "support/reports.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

MockRun run_filtered(const std::string& patterns, const std::string& list,
                     const Application& application, Environment environment = {},
                     const MockOptions& options = MockOptions::no_threshold()) {
  const Sandbox elsewhere;
  elsewhere.write("filter.txt", patterns);
  environment.emplace("KOKKOSP_KERNEL_FILTER", elsewhere.path("filter.txt"));
  return {list, application, environment, options};
}

std::string filtered_timer() { return tools({"kernel_filter", "kernel_timer"}); }

Calls demo_regions_and(Calls kernels) {
  kernels.insert({{"Region setup", 1}, {"Region solve", 1}, {"Region step", 3}});
  return kernels;
}

TEST(KernelFilter, PrintsAsUpstreamDoes) {
  const MockRun run =
      run_filtered("axpy\nprefix.*\n", tools({"kernel_filter", "kernel_logger"}),
                   [](MockKokkos& kokkos) {
                     for (const char* label : {"fill", "axpy", "axpy", "axpy 2", "axpy"})
                       kokkos.parallel_for(label);
                     kokkos.parallel_scan("prefix sum");
                   },
                   {}, {{openmp_device}, "OpenMP"});
  EXPECT_EQ(replaced(run.out, ": /.*/", ": "), upstream_sample("filter-logger.stdout.txt"));
}

TEST(KernelFilter, WithNoPatternsTheToolsAfterItAreOff) {
  const std::string expected = upstream_sample("filter-unset.stdout.txt");
  EXPECT_EQ(MockRun(filtered_timer(), run_demo).out, expected);
  EXPECT_EQ(run_filtered("\r\n \n", filtered_timer(), run_demo).out, expected);
}

TEST(KernelFilter, ReadsFilesAsPeopleSaveThem) {
  for (const char* patterns :
       {"axpy\nprefix.*", "axpy\r\nprefix.*\r\n", "axpy\rprefix.*\r", "axpy\fprefix.*",
        "\uFEFFaxpy\r\n\r\n\r\nprefix.*", "\n\n  axpy\t\nprefix sum \n"}) {
    const MockRun run = run_filtered(patterns, filtered_timer(), run_demo);
    EXPECT_EQ(calls_of(timer_rows(run.out)),
              demo_regions_and({{"ParFor axpy", 3}, {"ParScan prefix sum", 1}}))
        << patterns;
    EXPECT_EQ(run.err, "");
  }
}

TEST(KernelFilter, BadLinesAreNamedAndTheRestApplies) {
  const MockRun run = run_filtered("\r\n*dot\r\naxpy\r\n(fill\r\n" + std::string(60000, '('),
                                   filtered_timer(), run_demo);
  EXPECT_EQ(calls_of(timer_rows(run.out)), demo_regions_and({{"ParFor axpy", 3}}));
  EXPECT_THAT(lines_of(run.err), ElementsAre(HasSubstr("filter.txt, line 2 is left out: \"*dot\""),
                                             HasSubstr("line 4"), HasSubstr("line 5")));
}

TEST(KernelFilter, UnreadableFileIsNamedAndEveryKernelPasses) {
  const std::string utf16(
      "\xff\xfe"
      "a\0x\0",
      6);
  for (const auto& [path, cause] : std::map<std::string, std::string>{
           {"missing", "missing: No such file"}, {"/", "/: Is a directory"}, {"", "UTF-16"}}) {
    const MockRun run =
        run_filtered(utf16, filtered_timer(), run_demo,
                     path.empty() ? Environment{} : Environment{{"KOKKOSP_KERNEL_FILTER", path}});
    EXPECT_EQ(timer_rows(run.out).size(), 13U);
    EXPECT_THAT(lines_of(run.err), ElementsAre(HasSubstr(cause)));
  }
}

TEST(KernelFilter, SurvivesAVeryLongLabel) {
  const std::string label(60000, 'a');
  const MockRun run =
      run_filtered("(a*)*b\n(.*)\\1\n(a|b)*z", filtered_timer(), [&](MockKokkos& kokkos) {
        for (const std::string& name : {label, label + 'z', std::string("twotwo")})
          kokkos.parallel_for(name);
      });
  EXPECT_EQ(calls_of(timer_rows(run.out)),
            (Calls{{"ParFor " + label + 'z', 1}, {"ParFor twotwo", 1}}));
  EXPECT_THAT(lines_of(run.err), ElementsAre(HasSubstr("line 2: a pattern with a back-reference")));
}

TEST(KernelFilter, AppliesOnlyToTheToolsAfterIt) {
  const MockRun run = run_filtered(
      "kept", tools({"kernel_timer", "kernel_filter", "space_time_stack"}), [](MockKokkos& kokkos) {
        kokkos.parallel_for("kept", [&] {
          kokkos.parallel_for("dropped");
          sleep_ms(20);
        });
        kokkos.parallel_for("dropped",
                            [&] { kokkos.region("inside", [&] { kokkos.parallel_for("kept"); }); });
      });
  EXPECT_EQ(calls_of(timer_rows(run.out)),
            (Calls{{"ParFor kept", 2}, {"ParFor dropped", 2}, {"Region inside", 1}}));
  const Rows tree = top_down_rows(run.out);
  EXPECT_EQ(calls_of(tree),
            (Calls{{"kept [for]", 1}, {"inside [region]", 1}, {"inside [region]/kept [for]", 1}}));
  EXPECT_GE(tree.at("kept [for]").seconds, 0.02);
}

TEST(KernelFilter, PassesEveryOtherEventOn) {
  const std::string probe = ';' + test_tool("foreign_probe_a");
  const std::string unfiltered = MockRun(tool("memory_usage") + probe, send_every_event).out;
  ASSERT_THAT(unfiltered, HasSubstr("my reduce"));
  const MockRun run =
      run_filtered("my for", tool("kernel_filter") + probe, send_every_event, {}, {});
  EXPECT_EQ(lines_with(replaced(run.out, "10\\d\n", "\n"), "probe 1"),
            lines_of(replaced(replaced(unfiltered, ".*(_reduce|_scan|single).*\n", ""), "10\\d\n",
                              "\n")));
}

TEST(KernelFilter, DroppedLaunchCostsNoFenceButStillPreventsAHang) {
  const MockRun run =
      run_filtered("kept", filtered_timer(),
                   [](MockKokkos& kokkos) {
                     kokkos.parallel_for("kept");
                     kokkos.parallel_for("dropped", [&] { kokkos.region("inside"); });
                   },
                   {{"KOKKOS_TOOLS_GLOBALFENCES", "1"}});
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.tool_fences, 2);
}

TEST(KernelFilter, AtTheEndOfTheListSaysThatItHasNoEffect) {
  const MockRun run = run_filtered("axpy", tools({"kernel_timer", "kernel_filter"}), run_demo);
  EXPECT_THAT(lines_of(run.err), ElementsAre(HasSubstr("no tool follows it")));
}

TEST(KernelFilter, CombinesWithTheSamplerInEitherOrder) {
  for (const std::string& list : {tools({"kernel_filter", "kokkos_sampler", "kernel_timer"}),
                                  tools({"kokkos_sampler", "kernel_filter", "kernel_timer"})}) {
    const MockRun run = run_filtered(
        "kept", list,
        [](MockKokkos& kokkos) {
          for (int step = 0; step < 12; ++step) {
            kokkos.parallel_for("kept");
            kokkos.parallel_for("dropped");
          }
        },
        {{"KOKKOS_TOOLS_SAMPLER_SKIP", "2"}}, MockOptions::gpu());
    EXPECT_EQ(calls_of(timer_rows(run.out)), (Calls{{"ParFor kept", 4}})) << list;
    EXPECT_EQ(run.tool_fences, 8);
  }
}

}  // namespace
}  // namespace kp::test
