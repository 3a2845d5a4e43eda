#include <gmock/gmock.h>

#include <filesystem>

#include "support/mock_kokkos.hpp"
#include "support/reports.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

namespace fs = std::filesystem;

const std::string build_tree = KP_BUILD_DIR "/";

void launch_work(MockKokkos& kokkos) { kokkos.parallel_for("work"); }

void install_into(const Sandbox& folder, const std::string& prefix) {
  const Outcome run = folder.run({KP_CMAKE, "--install", build_tree, "--prefix", prefix});
  if (run.status != 0) throw std::runtime_error(run.out + run.err);
}

TEST(UpstreamPaths, BuildTreeHasAFolderPerTool) {
  std::map<std::string, std::string> folders{{"kernel_filter", "common/kernel-filter"},
                                             {"kokkos_sampler", "common/kokkos-sampler"},
                                             {"kernel_logger", "debugging/kernel-logger"},
                                             {"kernel_timer", "profiling/simple-kernel-timer"},
                                             {"kernel_timer_json", "profiling/simple-kernel-timer"},
                                             {"hwm", "profiling/memory-hwm"},
                                             {"hwm_mpi", "profiling/memory-hwm-mpi"}};
  ASSERT_THAT(built_tools(), testing::Contains(tool("space_time_stack")));
  for (const std::string& library : built_tools()) {
    const std::string name = replaced(fs::path(library).stem(), "libkp_", "");
    if (name == "profile" || name == "autotuner" || name == "view_check") continue;  // Only ours.
    folders.emplace(name, "profiling/" + replaced(name, "_", "-"));
    const fs::path link = fs::path(build_tree) / folders.at(name) / fs::path(library).filename();
    EXPECT_EQ(fs::weakly_canonical(link), fs::canonical(library));
  }
}

TEST(UpstreamPaths, ToolsAndReadersWorkFromTheBuildTree) {
  const std::string timer_folder = build_tree + "profiling/simple-kernel-timer/";
  const MockRun run(build_tree + "debugging/kernel-logger/libkp_kernel_logger.so;" + timer_folder +
                        "libkp_kernel_timer.so",
                    launch_work);
  EXPECT_EQ(run.err, "");
  EXPECT_THAT(run.out, testing::HasSubstr("Executing parallel-for kernel"));
  if (is_emulated()) return;
  EXPECT_EQ(
      timer_rows(run.folder.run({timer_folder + "kp_reader", "."}).out).at("ParFor work").calls,
      1U);
  EXPECT_THAT(run.folder.run({timer_folder + "kp_json_writer", "."}).out,
              testing::HasSubstr("\"work\""));
}

TEST(UpstreamPaths, NvtxConnectorsHaveTheirOldNamesAndAreListedOnce) {
  if (!fs::exists(tool("nvtx_connector"))) GTEST_SKIP() << "They were not built";
  for (const std::string path : {"lib/kp_nvprof_connector.so", "lib/libkp_nvprof_connector.so",
                                 "profiling/nvprof-connector/libkp_nvprof_connector.so"}) {
    EXPECT_EQ(fs::weakly_canonical(build_tree + path), fs::canonical(tool("nvtx_connector")));
  }
  EXPECT_EQ(fs::weakly_canonical(build_tree + "lib/kp_nvprof_focused_connector.so"),
            fs::canonical(tool("nvtx_focused_connector")));
  const Lines listed = lines_of(Sandbox().run({program("kp"), "tools"}).out);
  EXPECT_THAT(listed, testing::Contains("nvtx-connector"));
  EXPECT_THAT(listed, testing::Not(testing::Contains(testing::StartsWith("nvprof"))));
}

TEST(UpstreamPaths, EveryInstalledLibraryIsInLib64TooBesideOtherPackages) {
  const Sandbox folder;
  folder.write("prefix/lib64/libother.so", "another package's");
  install_into(folder, "prefix");
  fs::rename(folder.path("prefix"), folder.path("moved"));
  const fs::path lib64 = folder.path("moved/lib64");
  for (const fs::path& library : fs::directory_iterator(folder.path("moved/lib"))) {
    if (fs::is_directory(library)) continue;
    EXPECT_EQ(fs::weakly_canonical(lib64 / library.filename()), fs::canonical(library));
  }
  EXPECT_EQ(read_file(lib64 / "libother.so"), "another package's");
  const MockRun run(lib64 / "libkp_kernel_timer.so", launch_work);
  EXPECT_EQ(timer_rows(run.out).at("ParFor work").calls, 1U);
}

TEST(UpstreamPaths, Lib64ThatIsALinkToLibIsLeftAlone) {
  const Sandbox folder;
  fs::create_directories(folder.path("prefix/lib"));
  fs::create_directory_symlink("lib", folder.path("prefix/lib64"));
  install_into(folder, "prefix");
  const MockRun run(folder.path("prefix/lib64/libkp_kernel_timer.so"), launch_work);
  EXPECT_EQ(timer_rows(run.out).at("ParFor work").calls, 1U);
}

}  // namespace
}  // namespace kp::test
