// The energy of a job, of its slices and of its regions.
#include "model/profile_sum.hpp"
#include "profiling/cli/commands/runs.hpp"

namespace kp::test {
namespace {

/// Of 64 s: 16 s of `set-up` at 100 W, and then `solve` at 300 W, half of which is in the short
/// calls of `halo`. Two ranks share each GPU.
MadeRun metered_rank(int rank) {
  MadeRun made(64, rank, 4);
  made.accounting.with_slices = 1;
  made.energy = {1, {{"nvml", {16'000, {{"GPU-" + std::to_string(rank % 2), 16'000}}}}}};
  const std::size_t solve = made.add("solve", 48, 1, 0, Kind::region);
  made.tree[solve].slices.add(Sliced::seconds, 48, {16, 64});
  const std::size_t halo = made.add("halo", 0.1, 240, solve, Kind::region);
  made.tree[halo].slices.add(Sliced::seconds, 24, {16, 64});
  const std::size_t set_up = made.add("set-up", 16, 1, 0, Kind::region);
  made.tree[set_up].slices.add(Sliced::seconds, 16, {0, 16});
  Slices& run = made.tree[0].slices;
  run.add(Sliced::seconds, 64, {0, 64});
  run.add(Sliced::joules, 1600, {0, 16});
  run.add(Sliced::joules, 14'400, {16, 64});
  level_slices(made.tree);
  return made;
}

TEST(EnergyReport, CountsASharedDeviceOnceHoweverTheRanksWereMerged) {
  const Sandbox folder;
  for (int rank = 0; rank < 4; ++rank) metered_rank(rank).save(folder, "files");
  for (const int first : {0, 2}) {
    ProfileSum half;
    for (const int rank : {first, first + 1}) half.add(metered_rank(rank), "node");
    folder.write("halves/" + std::to_string(first) + ".kp.json",
                 to_profile_json(std::move(half).finish()));
  }
  for (const char* run : {"files", "halves"}) {
    const json energy = json_report(folder, run).at("energy");
    EXPECT_EQ(energy.at("joules"), 32'000) << run;
    EXPECT_EQ(energy.at("watts"), 500);
    EXPECT_NEAR(energy.at("watts_by_slice").front().get<double>(), 200, 0.1);
    EXPECT_NEAR(energy.at("watts_by_slice").back().get<double>(), 600, 0.1);
  }
  EXPECT_EQ(row_with(run_kp(folder, {"report", "files"}).out, "Energy"),
            "Energy: 32.0 kJ at a mean of 500 W, for GPUs");
}

TEST(EnergyReport, NamesOnlyTheRegionsThatAreLongEnough) {
  const Sandbox folder;
  metered_rank(0).save(folder, "run");
  const std::string text = run_kp(folder, {"report", "--all", "run"}).out;
  const std::string table = text.substr(text.find("\nEnergy"));
  EXPECT_EQ(row_with(table, "set-up"), "set-up 10.0% 1.60 kJ 100 W");
  EXPECT_EQ(row_with(table, "solve"), "solve 90.0% 14.4 kJ 300 W");
  EXPECT_THAT(table, Not(HasSubstr("halo")));
  EXPECT_FALSE(json::parse(run_kp(folder, {"report", "--json", "--to", "16", "run"}).out)
                   .contains("energy"));
}

TEST(EnergyReport, ARankThatOutlastsTheOthersDoesNotDistortARegion) {
  for (const bool shares_counter : {false, true}) {
    const Sandbox folder;
    for (const int rank : {0, 1}) {
      const double seconds = rank == 0 ? 64 : 32;
      const double joules = 100 * seconds;
      MadeRun made(seconds, rank, 2);
      made.accounting.with_slices = 1;
      const std::string counter = shares_counter ? "GPU" : "GPU-" + std::to_string(rank);
      made.energy = {1, {{"nvml", {joules, {{counter, joules}}}}}};
      if (rank == 0)
        made.tree[made.add("output", 32, 1, 0, Kind::region)].slices.add(Sliced::seconds, 32,
                                                                         {32, 64});
      made.tree[0].slices.add(Sliced::seconds, seconds, {0, seconds});
      made.tree[0].slices.add(Sliced::joules, joules, {0, seconds});
      level_slices(made.tree);
      made.save(folder, "run");
    }
    const json energy = json_report(folder, "run").at("energy");
    EXPECT_EQ(energy.at("joules"), shares_counter ? 6400 : 9600);
    EXPECT_EQ(energy.at("regions"),
              json::parse(
                  shares_counter ? "[]" : R"([{"name": "output", "joules": 3200, "watts": 100}])"));
  }
}

TEST(EnergyReport, IsInTheDiffForTheSourcesThatBothRunsHave) {
  const Sandbox folder;
  MadeRun made = metered_rank(0);
  made.save(folder, "old");
  made.energy = {1, {{"nvml", {12'000, {}}}, {"powercap", {9000, {}}}}};
  made.save(folder, "new");
  const std::string text = run_kp(folder, {"diff", "old", "new"}).out;
  EXPECT_EQ(row_with(text, "Energy of"), "Energy of GPUs 16.0 kJ 12.0 kJ -4.00 kJ -25.0%");
  EXPECT_THAT(text, Not(HasSubstr("processors")));
}

TEST(EnergyReport, StoredSampleKeepsItsEnergyCountersAndEstimates) {
  const json report =
      json_report(Sandbox(), source_path("tests/data/formats/version-1-counters.kp.json"));
  EXPECT_EQ(report.at("energy").at("regions"),
            json::parse(R"([{"name": "solve", "joules": 1800, "watts": 300}])"));
  const json& triad = report.at("kernels").at(1);
  EXPECT_EQ(triad.at("limits").at("read_bytes"), 6e12);
  EXPECT_EQ(triad.at("gpu_margin_seconds"), 0.06);
  EXPECT_EQ(report.at("totals").at("untimed_calls"), 2);
  EXPECT_EQ(report.at("findings").at(0).at("id"), "far-from-limit");
}

TEST(EnergyReport, WarnsIfSomeRanksCouldReadNoCounter) {
  const Sandbox folder;
  metered_rank(0).save(folder, "run");
  MadeRun(64, 1, 2).save(folder, "run");
  EXPECT_THAT(json_report(folder, "run").at("warnings").dump(),
              HasSubstr("Only 1 of 2 ranks could read energy counters"));
}

}  // namespace
}  // namespace kp::test
