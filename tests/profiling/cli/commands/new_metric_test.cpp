// A metric that only tests/common/sources/made_up_source.cpp knows of, from a run to every output.
#include <dlfcn.h>

#include <thread>

#include "profiling/cli/commands/runs.hpp"
#include "support/mock_kokkos.hpp"

namespace kp::test {
namespace {

using MakeWidgets = void (*)(double);

Outcome run_with_source(const Sandbox& folder, Environment environment,
                        const std::function<void(MockKokkos&, MakeWidgets)>& application) {
  environment.emplace("KOKKOS_TOOLS_LIBS", tool("profile"));
  return folder.fork(environment, [&] {
    void* source = dlopen(test_tool("made_up_source").c_str(), RTLD_NOW);
    MockKokkos kokkos;
    kokkos.initialize();
    application(kokkos, reinterpret_cast<MakeWidgets>(dlsym(source, "make_widgets")));
    kokkos.finalize();
  });
}

/// Makes 1 widget outside any span, 10 in "step" itself, and `batch` in each of its 3 kernels.
void run_widget_rank(const Sandbox& folder, const std::string& job, int rank, double batch) {
  const Environment environment{{"KOKKOS_TOOLS_OUTPUT_DIR", job},
                                {"OMPI_COMM_WORLD_RANK", std::to_string(rank)},
                                {"OMPI_COMM_WORLD_SIZE", "2"}};
  const Outcome run =
      run_with_source(folder, environment, [&](MockKokkos& kokkos, MakeWidgets make) {
        make(1);
        kokkos.region("step", [&] {
          for (int launch = 0; launch < 3; ++launch)
            kokkos.parallel_for("mill", [&] { make(batch); });
          make(10);
        });
      });
  EXPECT_EQ(run.err, "");
}

TEST(NewMetric, IsInTheProfileAMergedJobAndEveryOutput) {
  const Sandbox folder;
  run_widget_rank(folder, "old", 0, 100);
  EXPECT_THAT(folder.read(".kp.json"), HasSubstr(R"("widgets":300)"));
  run_widget_rank(folder, "old", 1, 200);

  const json report = json_report(folder, "old");
  EXPECT_EQ(report["kernels"][0]["metrics"], json({{"widgets", 900}, {"batch", 200}}));
  EXPECT_EQ(report["regions"][0]["metrics"]["widgets"], 920);
  EXPECT_EQ(report["totals"]["metrics"]["widgets"], 922);
  EXPECT_EQ(row_with(run_kp(folder, {"report", "old"}).out, "Widgets"), "Widgets 922 sum");

  const std::string csv = run_kp(folder, {"export", "-f", "csv", "old"}).out;
  EXPECT_THAT(csv, HasSubstr(R"("metrics.batch","metrics.widgets")"));
  EXPECT_THAT(row_with(csv, "mill"), testing::EndsWith(",200,900"));

  run_kp(folder, {"report", "--html", "page.html", "old"});
  EXPECT_THAT(folder.read(".html"),
              AllOf(HasSubstr("Largest batch"), HasSubstr(R"("widgets":900)")));

  for (const int rank : {0, 1}) run_widget_rank(folder, "new", rank, 300);
  EXPECT_THAT(replaced(run_kp(folder, {"diff", "old", "new"}).out, " +", " "),
              HasSubstr(" mill 450 900 +450 +100.0%"));
}

TEST(NewMetric, CountsWhereItWasMadeOnAnyThreadAndAfterAThrow) {
  const Sandbox folder;
  run_with_source(folder, {}, [](MockKokkos& kokkos, MakeWidgets make) {
    std::thread([&] { kokkos.parallel_for("elsewhere", [&] { make(1); }); }).join();
    kokkos.parallel_for("outer", [&] { kokkos.parallel_for("inner", [&] { make(2); }); });
    kokkos.begin_for("throws");
    kokkos.parallel_for("later", [&] { make(4); });
  });
  const json report = json_report(folder, ".");
  std::map<std::string, double> widgets;
  for (const json& kernel : report["kernels"])
    widgets[kernel["name"]] = kernel.value("/metrics/widgets"_json_pointer, 0.0);
  EXPECT_EQ(widgets,
            (std::map<std::string, double>{
                {"elsewhere", 1}, {"outer", 2}, {"inner", 2}, {"throws", 0}, {"later", 4}}));
}

TEST(NewMetric, SourceThatFailsCostsOneMessageAndNothingElse) {
  const Sandbox folder;
  const Outcome run = run_with_source(folder, {}, [](MockKokkos& kokkos, MakeWidgets make) {
    for (const double count : {5, -1, 7}) kokkos.parallel_for("mill", [&] { make(count); });
  });
  EXPECT_THAT(lines_of(run.err), ElementsAre(HasSubstr("widgets: the widgets are gone")));
  const json mill = json_report(folder, ".")["kernels"][0];
  EXPECT_EQ(mill["calls"], 3);
  EXPECT_EQ(mill["metrics"]["widgets"], 5);
}

TEST(NewMetric, SourcesStayOutOfPassiveRunsAndOfTheDropInTools) {
  const auto application = [](MockKokkos& kokkos, MakeWidgets make) {
    kokkos.parallel_for("mill", [&] { make(-1); });  // A source that ran would fail, and say so.
  };
  const Sandbox folder;
  EXPECT_EQ(run_with_source(folder, {{"KOKKOS_TOOLS_LIBS", tool("kernel_timer")}}, application).err,
            "");
  EXPECT_EQ(run_with_source(folder, {{"KOKKOS_TOOLS_PASSIVE", "1"}}, application).err, "");
  EXPECT_THAT(folder.read(".kp.json"), Not(HasSubstr("widgets")));
}

}  // namespace
}  // namespace kp::test
