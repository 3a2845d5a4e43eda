#include <gmock/gmock.h>

#include <chrono>
#include <filesystem>
#include <iostream>
#include <nlohmann/json.hpp>

#include "base/run_mark.hpp"
#include "support/mock_kokkos.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

namespace fs = std::filesystem;

/// The ranks of a job run one after the other here, and so start at very different times.
class ZeroOfAJob : public testing::Test {
 protected:
  /// What a rank's trace tells of the wall-clock time of its zero, in microseconds.
  struct Bounds {
    double earliest = 0;
    double latest = 0;

    bool overlaps(const Bounds& other) const {
      constexpr double clock_error = 100;
      return earliest <= other.latest + clock_error && other.earliest <= latest + clock_error;
    }
  };

  static std::int64_t wall_us() {
    const auto now = std::chrono::system_clock::now().time_since_epoch();
    return std::chrono::duration_cast<std::chrono::microseconds>(now).count();
  }

  Bounds run_rank(int rank, const std::vector<std::string>& names, Environment environment = {}) {
    environment.insert({{"KOKKOS_TOOLS_LIBS", tools(names)},
                        {"KOKKOS_TOOLS_QUIET", "1"},
                        {"PMI_RANK", std::to_string(rank)},
                        {"PMI_SIZE", "2"}});
    const Outcome run = folder.fork(environment, [] {
      MockKokkos kokkos;
      kokkos.initialize();
      std::cout << wall_us() << ' ';
      kokkos.region("step", [] { std::cout << wall_us(); });
      kokkos.finalize();
    });
    errors += run.err;
    const std::string file = folder.files('-' + std::to_string(rank) + ".json").at(0);
    const double begin = nlohmann::json::parse(read_file(folder.path(file))).back().at("ts");
    fs::remove(folder.path(file));
    sleep_ms(20);
    const Lines times = words_of(run.out);
    return {std::stod(times.at(0)) - begin, std::stod(times.at(1)) - begin};
  }

  bool ranks_agree(const std::vector<std::string>& names, const Environment& environment = {}) {
    const Bounds first = run_rank(1, names, environment);
    return first.overlaps(run_rank(0, names, environment));
  }

  fs::path link() const {
    for (const auto& entry : fs::directory_iterator(folder.path())) {
      if (entry.is_symlink()) return entry;
    }
    return {};
  }

  const std::vector<std::string> with_profile{"chrome_tracing", "profile"};
  Sandbox folder;
  std::string errors;
};

TEST_F(ZeroOfAJob, ComesWithTheProfileAndIsNotAnEarlierJobs) {
  const Bounds earlier = run_rank(0, with_profile, {{"PBS_JOBID", "1"}});
  const Bounds first = run_rank(1, with_profile, {{"PBS_JOBID", "2"}});
  EXPECT_TRUE(first.overlaps(run_rank(0, with_profile, {{"PBS_JOBID", "2"}})));
  EXPECT_FALSE(first.overlaps(earlier));
  EXPECT_EQ(lines_with(errors, "timeline"), Lines{});
}

TEST_F(ZeroOfAJob, ComesWithKpRunAndStaysInItsFolder) {
  fs::create_directory(folder.path("marks"));
  EXPECT_TRUE(ranks_agree({"chrome_tracing"}, {{run_mark_variable, folder.path("marks")}}));
  EXPECT_EQ(link(), "");
}

TEST_F(ZeroOfAJob, IsNotForATraceAloneOrAPassiveProfile) {
  EXPECT_FALSE(ranks_agree({"chrome_tracing"}));
  EXPECT_FALSE(ranks_agree(with_profile, {{"KOKKOS_TOOLS_PASSIVE", "1"}}));
  EXPECT_EQ(link(), "");
}

TEST_F(ZeroOfAJob, ARankWhoseClockIsBehindSaysSo) {
  run_rank(0, with_profile);
  const fs::path zero = link();
  fs::remove(zero);
  fs::create_symlink(std::to_string((wall_us() + 3'600'000'000) * 1000), zero);
  run_rank(1, with_profile);
  EXPECT_THAT(lines_with(errors, "timeline"),
              testing::ElementsAre(testing::HasSubstr("clock is behind")));
}

}  // namespace
}  // namespace kp::test
