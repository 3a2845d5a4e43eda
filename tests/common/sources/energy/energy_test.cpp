// Label of every test: threads
// Which energy counters a run reads, on a stand-in for NVML and made-up folders.
#include <filesystem>

#include "common/sources/cuda/gpu_run.hpp"
#include "core/energy_schedule.hpp"
#include "profiling/cli/commands/runs.hpp"

namespace kp::test {
namespace {

/// A counter's text before and after the middle of the run, by its file.
using CounterFiles = std::map<std::string, std::pair<std::string, std::string>>;

CounterFiles node_with_gpus_and_rapl(const Sandbox& folder) {
  CounterFiles files{{"0000:00:00.0", {"5000", "305000"}}, {"0000:01:00.0", {"0", "999000"}}};
  const auto add_zone = [&](const std::string& zone, const char* name, const char* before,
                            const char* after) {
    const std::string path = "sys/class/powercap/" + zone;
    folder.write(path + "/name", name + std::string("\n"));
    folder.write(path + "/max_energy_range_uj", "1000000000\n");
    files[path + "/energy_uj"] = {before, after};
  };
  add_zone("intel-rapl:0", "package-0", "990000000\n", "90000000\n");  // It wraps round.
  add_zone("intel-rapl:0:1", "dram", "1000000\n", "21000000\n");
  add_zone("intel-rapl:0:0", "core", "0\n", "70000000\n");
  add_zone("intel-rapl:1", "psys", "0\n", "500000000\n");
  add_zone("intel-rapl-mmio:0", "package-0", "0\n", "100000000\n");
  return files;
}

Profile metered_run(const Sandbox& folder, const CounterFiles& files, Environment environment = {},
                    int milliseconds = 4000) {
  for (const auto& [path, texts] : files) folder.write(path, texts.first);
  environment.insert({{"KOKKOS_TOOLS_SYSFS", folder.path("sys")},
                      {"KOKKOS_TOOLS_NVML_LIBRARY", test_tool("stand_in_nvml")}});
  const Outcome outcome = run_with_driver(folder, environment, [&](MockKokkos& /*kokkos*/) {
    sleep_ms(milliseconds / 2);
    for (const auto& [path, texts] : files) {
      folder.write("next", texts.second);
      std::filesystem::rename(folder.path("next"), folder.path(path));
    }
    sleep_ms(milliseconds / 2);
  });
  EXPECT_EQ(outcome.err, "");
  return from_profile_json(folder.read(".kp.json")).value();
}

/// The readings begin a moment after the run, and kp makes up for that.
auto is_just_over(double joules) { return AllOf(testing::Ge(joules), testing::Le(1.25 * joules)); }

TEST(Energy, CountsEachPackageMemoryAndUsedGpuOnce) {
  const Sandbox folder;
  const Profile profile = metered_run(folder, node_with_gpus_and_rapl(folder));
  ASSERT_THAT(profile.energy.sources, SizeIs(2));
  EXPECT_THAT(profile.energy.sources.at("nvml").joules, is_just_over(300));
  EXPECT_THAT(profile.energy.sources.at("powercap").joules, is_just_over(120));
  EXPECT_NEAR(profile.tree[0].slices.sum(Sliced::joules), profile.energy.joules(), 0.1);
  EXPECT_EQ(json_report(folder, ".").at("energy").at("source"), "nvml+powercap");
}

TEST(Energy, IsReadLessOftenAsSlicesGrowButBeforeACounterCanWrap) {
  EnergySchedule schedule;
  int gap = 0;
  for (int second = 0, last = -1; second < 7 * 24 * 3600; ++second) {
    if (!schedule.take_if_due(second)) continue;
    gap = second - std::exchange(last, second);
    const double slice = Slices::seconds_at_level(Slices::level_for(second));
    ASSERT_LE(gap, std::max(1.0, slice / 2)) << second;
  }
  EXPECT_EQ(gap, 10);
}

TEST(Energy, OfACrayNodeIncludesAllElse) {
  const Sandbox folder;
  CounterFiles files = node_with_gpus_and_rapl(folder);
  files["sys/cray/pm_counters/energy"] = {"7000 J 1700000000000000 us\n", "9000 J\n"};
  const Energy energy = metered_run(folder, files).energy;
  ASSERT_THAT(energy.sources, SizeIs(1));
  EXPECT_THAT(energy.sources.at("cray").joules, is_just_over(2000));
}

TEST(Energy, IsLeftOutInSilenceIfSwitchedOff) {
  const Sandbox folder;
  const CounterFiles files = node_with_gpus_and_rapl(folder);
  EXPECT_EQ(metered_run(folder, files, {{"KOKKOS_TOOLS_ENERGY", "off"}}, 2200).energy.ranks, 0);
}

TEST(Energy, IsLeftOutInSilenceIfACounterStopsBeingReadable) {
  const Sandbox folder;
  const CounterFiles files{{"sys/cray/pm_counters/energy", {"7000 J\n", "busy\n"}}};
  EXPECT_EQ(metered_run(folder, files, {}, 2200).energy.ranks, 0);
  EXPECT_THAT(run_kp(folder, {"report", "--all", "."}).out, Not(HasSubstr("\nEnergy")));
}

}  // namespace
}  // namespace kp::test
