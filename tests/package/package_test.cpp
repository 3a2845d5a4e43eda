#include <gmock/gmock.h>

#include <filesystem>

#include "support/mock_kokkos.hpp"
#include "support/reports.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

using testing::HasSubstr;

void cmake(const Sandbox& folder, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), KP_CMAKE);
  const Outcome run = folder.run(arguments);
  if (run.status != 0) throw std::runtime_error(run.out + run.err);
}

/// Builds a copy of `project` in `<name>-build`, against the package in `moved prefix`.
void build_outside(const Sandbox& folder, const std::string& project, const std::string& name) {
  std::filesystem::copy(source_path(project), folder.path(name),
                        std::filesystem::copy_options::recursive);
  cmake(folder,
        {"-S", name, "-B", name + "-build", "-DCMAKE_PREFIX_PATH=" + folder.path("moved prefix"),
         std::string("-DCMAKE_CXX_COMPILER=") + KP_COMPILER,
         std::string("-DCMAKE_CXX_FLAGS=") + KP_FLAGS});
  cmake(folder, {"--build", name + "-build"});
}

TEST(Package, WorksAfterItIsMovedAndServesOutsideProjects) {
  if (is_emulated()) GTEST_SKIP() << "It starts programs that it has installed or built itself";
  const Sandbox folder;
  cmake(folder, {"--install", KP_BUILD_DIR, "--prefix", folder.path("prefix")});
  std::filesystem::rename(folder.path("prefix"), folder.path("moved prefix"));
  const std::string lib = folder.path("moved prefix/lib/");
  const std::string bin = folder.path("moved prefix/bin/");
  EXPECT_THAT(folder.run({"ldd", lib + "libkp_hwm.so"}).out, HasSubstr(lib + "libkp_core.so"));
  EXPECT_EQ(folder.run({lib + "kp/resolve-stacks", "places", "--", "no stack"}).out, "\n");

  build_outside(folder, "example/own-tool", "tool");
  const Outcome example =
      folder.run({bin + "kp_example"},
                 {{"KOKKOS_TOOLS_LIBS", folder.path("tool-build/libslowest_launch.so;") + lib +
                                            "kp_sampler.so;" + lib + "kp_kernel_timer.so"},
                  {"KOKKOS_TOOLS_SAMPLER_SKIP", "1"},
                  {"KOKKOS_TOOLS_OUTPUT_DIR", "reports"}});
  EXPECT_THAT(example.out, HasSubstr("Slowest launch: "));
  EXPECT_EQ(timer_rows(folder.run({bin + "kp_reader", "reports"}).out).at("ParFor diffuse").calls,
            50U);

  build_outside(folder, "tests/package/consumer", "consumer");
  const Outcome linked = folder.run({"consumer-build/newer_kokkos_app"});
  EXPECT_EQ(linked.status, 0);
  EXPECT_EQ(calls_of(timer_rows(linked.out)),
            (Calls{{"Region linked", 1}, {"Single one", 1}, {"ParScan many", 1}}));
}

TEST(OwnTool, NamesTheSlowestLaunchInUnderFiftyLines) {
  const MockRun run(KP_OWN_TOOL, [](MockKokkos& kokkos) {
    kokkos.parallel_for("N2ns5OuterE", [&] { kokkos.parallel_for("inner"); });
  });
  EXPECT_THAT(run.out, testing::MatchesRegex("Slowest launch: ns::Outer, [0-9]+ us\n"));
  EXPECT_LT(lines_of(read_file(source_path("example/own-tool/slowest_launch.cpp"))).size(), 50U);
}

}  // namespace
}  // namespace kp::test
