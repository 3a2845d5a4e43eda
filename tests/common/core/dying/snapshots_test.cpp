// Label of every test: threads
// What kp's own thread does while the application runs, and output that fails meanwhile.
#include <fcntl.h>
#include <sched.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <fstream>

#include "common/core/dying/doomed_run.hpp"
#include "core/saving/run_saver.hpp"

namespace kp::test {
namespace {

std::vector<int> snapshot_times(double first_seconds, int run_seconds, int rank = 0) {
  SnapshotSchedule schedule(first_seconds, rank);
  std::vector<int> times;
  for (int second = 1; second <= run_seconds; ++second) {
    if (schedule.take_if_due(second)) times.push_back(second);
  }
  return times;
}

TEST(Snapshots, IntervalDoublesUpToHalfAnHour) {
  EXPECT_THAT(snapshot_times(60, 6000), ElementsAre(60, 180, 420, 900, 1860, 3660, 5460));
  EXPECT_THAT(snapshot_times(3600, 8000), ElementsAre(3600, 7200));
  EXPECT_THAT(snapshot_times(0, 6000), IsEmpty());
}

TEST(Snapshots, RanksOfALargeJobTakeTurns) {
  constexpr int sampled_every = 100;
  std::map<int, int> writers_in_second;
  for (int rank = 0; rank < 100'000; rank += sampled_every) {
    const std::vector<int> times = snapshot_times(60, 400, rank);
    ASSERT_THAT(times, ElementsAre(testing::Lt(120), times.at(0) + 120));
    for (const int second : times) writers_in_second[second] += sampled_every;
  }
  EXPECT_THAT(writers_in_second, testing::Each(testing::Pair(testing::Ge(60), testing::Le(2000))));
  EXPECT_EQ(snapshot_times(60, 400, 999), snapshot_times(60, 400, 0));
}

TEST(Snapshots, BadSettingIsNamed) {
  const MockRun run(tool("profile"), [](MockKokkos&) {}, {{"KOKKOS_TOOLS_SNAPSHOT_SECONDS", "-1"}});
  EXPECT_EQ(run.err,
            "kp: KOKKOS_TOOLS_SNAPSHOT_SECONDS=-1 is not 0 or more; using the default (60)\n");
}

/// The first may have come before the work did, on a busy machine.
void wait_for_snapshot_of(const std::string& text) {
  wait_for_snapshot();
  wait_until([&] { return read_file(own_file(".kp.json")).find(text) != std::string::npos; });
}

TEST(Snapshots, KilledRunLeavesTheLastOneAndItsIdleLogs) {
  const auto in_kernel = [] {
    wait_for_snapshot_of("last");
    if (std::system((program("kp") + " report . > /dev/stderr").c_str()) != 0) _exit(1);
    std::raise(SIGKILL);
  };
  const MockRun run(
      saving_tools(), [&](MockKokkos& kokkos) { work_until(kokkos, in_kernel); },
      early_snapshots());
  EXPECT_EQ(run.status, 128 + SIGKILL);
  EXPECT_THAT(run.err, HasSubstr("It left a snapshot after"));
  expect_profile_of_the_work(run.folder, "snapshot");
  expect_logs_of_the_work(run.folder);
  EXPECT_THAT(run.folder.files(".dat"), IsEmpty());
}

TEST(Snapshots, TimersFileOfASurvivedSignalKeepsUpWithThem) {
  const auto application = [](MockKokkos& kokkos) {
    handle(SIGTERM, [](int) {});
    work_until(kokkos, [] { std::raise(SIGTERM); });
    kokkos.parallel_for("later");
    wait_for_snapshot_of("later");
    std::raise(SIGKILL);
  };
  const MockRun run(tools({"kernel_timer", "profile"}), application, early_snapshots());
  EXPECT_EQ(profile_in(run.folder).interruption.cause, "snapshot");
  EXPECT_EQ(calls_in(from_dat(run.folder.read(".dat"))).count("later"), 1U);
}

TEST(Snapshots, ApplicationRunsAndForksWhileOneIsStuckInAWrite) {
  const auto application = [](MockKokkos& kokkos) {
    for (int label = 0; label < 2000; ++label) kokkos.parallel_for(std::to_string(label));
    wait_for_snapshot();
    // The next one's draft is a pipe, which holds only its start.
    const std::string name = std::filesystem::path(own_file(".kp.json")).stem().stem();
    const std::string draft = name + ".kp.json." + name + ".tmp";
    wait_until([&] { return mkfifo(draft.c_str(), 0600) == 0; });
    std::ifstream pipe(draft);
    work_until(kokkos, [] {
      if (fork() == 0) std::exit(0);
      wait(nullptr);
    });
    pipe.ignore(std::numeric_limits<std::streamsize>::max());
  };
  const MockRun run(saving_tools(), application, early_snapshots());
  EXPECT_EQ(run.status, 0);
  expect_complete(run, 3);
}

TEST(Snapshots, FullDiskCostsOneMessageAndKeepsTheLastWholeOne) {
  const auto application = [](MockKokkos& kokkos) {
    handle(SIGTERM, [](int) {});
    work_until(kokkos, [] { std::raise(SIGTERM); });
    const rlimit limit{400, 400};
    setrlimit(RLIMIT_FSIZE, &limit);
    std::raise(SIGTERM);
    dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);  // The limit holds for stdout as well.
  };
  const MockRun run(tool("profile"), application);
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(lines_of(run.err), ElementsAre(HasSubstr(".kp.json: File too large")));
  EXPECT_THAT(run.folder.files(), SizeIs(1));
  expect_profile_of_the_work(run.folder, "SIGTERM");
}

TEST(Snapshots, FolderThatGoesAwayIsMadeAgainAndTheLostTraceIsNamed) {
  const auto application = [](MockKokkos& kokkos) {
    work_until(kokkos, [] {
      wait_until(
          [] { return std::filesystem::exists("out") && !std::filesystem::is_empty("out"); });
      std::filesystem::remove_all("out");
    });
  };
  const MockRun run(tools({"profile", "chrome_tracing"}), application,
                    {{"KOKKOS_TOOLS_OUTPUT_DIR", "out"}});
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(lines_of(run.err), ElementsAre(HasSubstr("-0.json: No such file or directory")));
  EXPECT_TRUE(profile_in(run.folder).complete);
}

/// For the application: the folder of kp's thread under /proc, or else nothing.
std::filesystem::path kp_thread() {
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/task")) {
    if (read_file(entry.path() / "comm") == "kp\n") return entry.path();
  }
  return {};
}

TEST(OwnThread, WakesOnceASecondAndIsNotBoundToTheApplicationsCore) {
  const Sandbox folder;
  const Outcome run = folder.fork({{"KOKKOS_TOOLS_LIBS", saving_tools()}}, [] {
    cpu_set_t all;
    sched_getaffinity(0, sizeof all, &all);
    cpu_set_t cores{};
    CPU_SET(sched_getcpu(), &cores);
    sched_setaffinity(0, sizeof cores, &cores);
    MockKokkos kokkos;
    kokkos.initialize();
    sched_getaffinity(std::stoi(kp_thread().filename()), sizeof cores, &cores);
    if (CPU_COUNT(&cores) < CPU_COUNT(&all)) _exit(1);

    const auto sleeps = [] {
      const Lines counts = lines_with(read_file(kp_thread() / "status"), "voluntary_ctxt_switches");
      return std::stoi(words_of(counts.at(0)).at(1));
    };
    wait_until([] { return !own_file(".mem_events").empty() && !own_file("-0.json").empty(); });
    sleep_ms(100);
    const auto start = std::chrono::steady_clock::now();
    const int before = sleeps();
    sleep_ms(2100);
    const int wake_ups = sleeps() - before;
    // One more for the ends of the time, and one for a first flush that was still under way.
    if (wake_ups > (std::chrono::steady_clock::now() - start) / std::chrono::seconds(1) + 2)
      _exit(2);
  });
  EXPECT_EQ(run.status, 0);
}

TEST(OwnThread, IsNotStartedForAToolThatHasNoUseForIt) {
  const auto application = [](MockKokkos& /*kokkos*/) { _exit(kp_thread().empty() ? 0 : 1); };
  EXPECT_EQ(MockRun(test_tool("state_probe_a"), application).status, 0);
  EXPECT_EQ(MockRun(tool("profile"), application).status, 1);
}

TEST(OwnThread, IsNotStartedWhenPassiveAndTheReportsAreWholeAllTheSame) {
  const auto application = [](MockKokkos& kokkos) {
    work_until(kokkos, [] {
      if (!kp_thread().empty()) _exit(1);
    });
  };
  const MockRun run(saving_tools(), application, {{"KOKKOS_TOOLS_PASSIVE", "on"}});
  EXPECT_EQ(run.status, 0);
  expect_complete(run, 3);
}

/// `getenv` walks `environ`, which a `setenv` on the application's thread may just have freed.
TEST(OwnThread, NeverReadsTheEnvironment) {
  const auto application = [](MockKokkos& /*kokkos*/) {
    environ = reinterpret_cast<char**>(const_cast<char*>(forbidden_page()));
    wait_until([] {
      return !own_file(".kp.json").empty() && !own_file("-0.json").empty() &&
             !own_file(".pftrace").empty();
    });
    _exit(0);
  };
  EXPECT_EQ(
      MockRun(saving_tools() + ';' + tool("perfetto_connector"), application, early_snapshots())
          .status,
      0);
}

TEST(OwnThread, DoesNotKeepAProcessWhoseLastThreadHasEnded) {
  if (has_sanitizer()) GTEST_SKIP() << "A sanitizer can have a thread of its own";
  if (is_emulated()) GTEST_SKIP() << "qemu has a thread of its own, and makes up /proc/self/exe";
  const Sandbox folder;
  const Outcome run =
      folder.run({test_program("kp_thread_exit_app")}, {{"KOKKOS_TOOLS_LIBS", tool("profile")}});
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(calls_in(flatten(profile_in(folder))), (Calls{{"work", 1}}));
}

}  // namespace
}  // namespace kp::test
