// Runs with planted times, from the events to the report. The machine may be busy, which only makes
// things longer, and shows as waiting for a core.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "profiling/cli/commands/runs.hpp"
#include "support/mock_kokkos.hpp"

namespace kp::test {

double thread_cpu_ms() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) * 1e-6;
}

/// Each of the two spends that much CPU time in its own code.
[[gnu::always_inline]] inline void compute_for(double ms) {
  for (const double end = thread_cpu_ms() + ms; thread_cpu_ms() < end;) {
    for (int turn = 0; turn < 100'000; ++turn) asm volatile("");
  }
}
void planted_chemistry(double ms) { compute_for(ms); }
void planted_kernel_body(double ms) { compute_for(ms); }

namespace {

using testing::DoubleNear;
using testing::Ge;
using testing::Lt;

void planted_run(MockKokkos& kokkos) {
  kokkos.region("set-up", [] { sleep_ms(120); });
  for (int step = 0; step < 20; ++step) {
    kokkos.region("chemistry", [] { planted_chemistry(10); });
    kokkos.parallel_for("flux", [] { planted_kernel_body(3); });
    kokkos.parallel_for("sleeper", [] { sleep_ms(2); });
    kokkos.copy("a", "b", 8, [&] { kokkos.parallel_for("part of a copy", [] { sleep_ms(2); }); });
  }
  std::uint64_t id = 0;
  kokkos.tool.begin_fence("wait", serial_device, &id);
  sleep_ms(30);
  kokkos.tool.end_fence(id);
}

double seconds_of(const json& rows, const std::string& name) {
  for (const json& row : rows) {
    if (row["name"] == name) return row["seconds"];
  }
  return 0;
}

/// Such as `set-up/(blocked)`.
double seconds_at(const json& report, const std::string& path) {
  std::vector<std::string> paths;
  for (const json& node : report["tree"]) {
    const std::size_t parent = node["parent"];
    const std::string name = report["names"][node["name_index"].get<std::size_t>()]["name"];
    paths.push_back(parent == 0 ? name : paths[parent] + '/' + name);
    if (paths.back() == path) return node["seconds"];
  }
  return 0;
}

double sum_of(const json& budget) {
  double sum = 0;
  for (const json& seconds : budget) sum += seconds.is_null() ? 0 : seconds.get<double>();
  return sum;
}

TEST(Accounts, EachPlantedTimeIsInItsRowOfTheBudget) {
  const MockRun run(tool("profile"), planted_run);
  const json report = json_report(run.folder, ".");
  const json& budget = report["budget"];
  EXPECT_NEAR(sum_of(budget), report["seconds"], 1e-8);
  EXPECT_NEAR(budget["kernels"],
              seconds_of(report["kernels"], "flux") + seconds_of(report["kernels"], "sleeper"),
              1e-8);
  EXPECT_NEAR(budget["copies"], report["copies"][0]["seconds"], 1e-8);
  EXPECT_NEAR(budget["fences"], seconds_of(report["fences"], "wait"), 1e-8);
  EXPECT_EQ(budget["mpi"], 0);
  EXPECT_GE(budget["host"], 0.199);
  // The kernels' and the fence's sleep is theirs.
  EXPECT_THAT(budget["blocked"],
              AllOf(Ge(0.115), Lt(seconds_of(report["regions"], "set-up") + 0.03)));
  EXPECT_GE(seconds_at(report, "set-up/(blocked)"), 0.115);

  const std::string text = run_kp(run.folder, {"report", "."}).out;
  EXPECT_LE(lines_with(text, "").size(), 40U);
  for (const char* row : {"In kernels", "In copies", "In fences", "In host code", "Blocked"})
    EXPECT_THAT(text, HasSubstr(row));
}

class Samplers : public testing::TestWithParam<bool> {
 protected:
  static bool is_by_signal() { return GetParam(); }

  void SetUp() override {
    if (is_by_signal() ? is_emulated() : !has_perf_events())
      GTEST_SKIP() << "this system cannot sample so";
  }

  static Environment sampled_with(Environment more = {}) {
    more.insert({{"KOKKOS_TOOLS_HOST_SAMPLES", "on"},
                 {"KOKKOS_TOOLS_SAMPLE_BY_SIGNAL", is_by_signal() ? "on" : "off"}});
    return more;
  }
};

TEST_P(Samplers, FindAHostFunctionUnderItsRegionAndNoKernelsBody) {
  const MockRun run(tool("profile"), planted_run, sampled_with());
  EXPECT_EQ(run.err, "");
  const json report = json_report(run.folder, ".");
  const json& functions = report["host_functions"];
  EXPECT_THAT(seconds_of(functions, "kp::test::planted_chemistry"), DoubleNear(0.2, 0.08))
      << functions;
  EXPECT_GE(seconds_at(report, "chemistry/kp::test::planted_chemistry"), 0.12);
  EXPECT_LT(seconds_of(functions, "kp::test::planted_kernel_body"), 0.02);
  double sum = 0;
  for (const json& function : functions) sum += function["seconds"].get<double>();
  EXPECT_NEAR(sum, report["budget"]["host"], 1e-6);
}

TEST_P(Samplers, TakeFewerSamplesInALightRunAndCountEachForMore) {
  const auto compute = [](MockKokkos& kokkos) {
    kokkos.region("chemistry", [] { planted_chemistry(600); });
  };
  const MockRun run(tool("profile"), compute, sampled_with({{"KOKKOS_TOOLS_LIGHT", "on"}}));
  const Profile profile = from_profile_json(run.folder.read(".kp.json")).value();
  EXPECT_DOUBLE_EQ(profile.accounting.sample_seconds, 0.032088);
  double sampled = 0;
  for (const CallNode& node : profile.tree)
    sampled += node.kind == Kind::function && node.label != leaf_label::waiting_for_core
                   ? node.timing.seconds
                   : 0;
  EXPECT_THAT(sampled, DoubleNear(0.6, 0.2));
}

INSTANTIATE_TEST_SUITE_P(Accounts, Samplers, testing::Bool());

TEST(Accounts, AWindowHoldsOnlyWhatRanInIt) {
  const MockRun run(tool("profile"), [](MockKokkos& kokkos) {
    kokkos.region("all", [&] {
      for (int step = 0; step < 3; ++step) kokkos.parallel_for("early", [] { sleep_ms(20); });
      sleep_ms(200);
      for (int step = 0; step < 500; ++step) kokkos.parallel_for("late");
    });
  });
  const json whole = json_report(run.folder, ".");
  EXPECT_THAT(whole["over_time"]["budget"]["host"].size(), AllOf(Ge(64U), Lt(129U)));
  const std::string middle = std::to_string(seconds_of(whole["kernels"], "early") + 0.1);
  const auto cut = [&](const char* option) {
    return json::parse(run_kp(run.folder, {"report", "--json", option, middle, "."}).out);
  };
  const json before = cut("--to");
  const json after = cut("--from");
  ASSERT_THAT(before["kernels"], SizeIs(1));
  ASSERT_THAT(after["kernels"], SizeIs(1));
  EXPECT_EQ(before["kernels"][0]["calls"], 3);
  EXPECT_EQ(after["kernels"][0]["calls"], 500);
  EXPECT_NEAR(before["seconds"].get<double>() + after["seconds"].get<double>(), whole["seconds"],
              1e-8);
  for (const json& part : {before, after}) {
    EXPECT_NEAR(sum_of(part["budget"]), part["seconds"], 1e-8);
    EXPECT_GE(part["budget"]["blocked"], 0.05);
    EXPECT_THAT(seconds_of(part["regions"], "all"), DoubleNear(part["seconds"], 0.03));
  }
}

TEST(Accounts, AKernelThatDriftsIsASlowdown) {
  const MockRun run(tool("profile"), [](MockKokkos& kokkos) {
    for (int step = 0; step < 60; ++step)
      kokkos.region("step", [&] { kokkos.parallel_for("push", [=] { sleep_ms(1 + step / 2); }); });
  });
  const json findings = json_report(run.folder, ".")["findings"];
  ASSERT_THAT(findings, SizeIs(1));
  EXPECT_EQ(findings[0]["id"], "slowdown");
  EXPECT_EQ(findings[0]["subject"], "push");
}

TEST(Accounts, ARunThatDiesKeepsWhatItDidSinceItsLastEvent) {
  const MockRun run(tool("profile"), [](MockKokkos& kokkos) {
    kokkos.push("stuck");
    sleep_ms(100);
    planted_chemistry(200);
    std::raise(SIGTERM);
  });
  const json report = json_report(run.folder, ".");
  EXPECT_FALSE(report["complete"]);
  EXPECT_NEAR(sum_of(report["budget"]), report["seconds"], 1e-8);
  EXPECT_GE(seconds_at(report, "stuck/(blocked)"), 0.09);
  EXPECT_FALSE(report["over_time"].is_null());
  if (has_perf_events()) {
    EXPECT_GE(seconds_at(report, "stuck/kp::test::planted_chemistry"), 0.1);
  }
}

void print_whether_sampled(MockKokkos& kokkos) {
  kokkos.region("r", [&] { kokkos.parallel_for("k", [] { sleep_ms(1); }), sleep_ms(5); });
  std::puts(read_file("/proc/self/maps").find("[perf_event]") != std::string::npos ? "sampled"
                                                                                   : "left alone");
}

TEST(Accounts, OnlyTheProfileSamplesAndPassiveSwitchesAllOff) {
  const MockRun drop_in(tools({"kernel_timer", "space_time_stack"}), print_whether_sampled);
  EXPECT_THAT(drop_in.out, HasSubstr("left alone"));
  const MockRun both(tools({"profile", "space_time_stack"}), print_whether_sampled, {},
                     MockOptions::no_threshold());
  EXPECT_THAT(both.out, HasSubstr(has_perf_events() ? "sampled" : "left alone"));
  EXPECT_THAT(both.out, Not(HasSubstr("blocked")));
  EXPECT_THAT(both.folder.read(".kp.json"), AllOf(HasSubstr("blocked\""), HasSubstr("\"sites\"")));

  const MockRun some_off(
      tool("profile"), print_whether_sampled,
      {{"KOKKOS_TOOLS_HOST_SAMPLES", "off"}, {"KOKKOS_TOOLS_SOURCE_LINES", "off"}});
  EXPECT_THAT(some_off.out, HasSubstr("left alone"));
  EXPECT_THAT(some_off.folder.read(".kp.json"),
              AllOf(HasSubstr("(blocked)"), Not(HasSubstr("\"sites\""))));

  const MockRun passive(tool("profile"), print_whether_sampled, {{"KOKKOS_TOOLS_PASSIVE", "1"}});
  EXPECT_THAT(passive.out, HasSubstr("left alone"));
  const json report = json_report(passive.folder, ".");
  for (const json& unknown :
       {report["budget"]["mpi"], report["budget"]["blocked"], report["over_time"]})
    EXPECT_TRUE(unknown.is_null());
  EXPECT_NEAR(sum_of(report["budget"]), report["seconds"], 1e-8);
  EXPECT_THAT(report["kernels"][0]["sites"], IsEmpty());
  EXPECT_THAT(run_kp(passive.folder, {"report", "--from", "1%", "."}).err, HasSubstr("has none"));
}

/// As a container does.
bool forbid_perf_events() {
  std::array<sock_filter, 4> rules{{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                                    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
                                    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES),
                                    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)}};
  const sock_fprog filter{static_cast<unsigned short>(rules.size()), rules.data()};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

TEST(Accounts, WithoutPerfOneMessageSaysWhyAndNoSignalIsTaken) {
  const Sandbox folder;
  const Outcome run = folder.fork(
      {{"KOKKOS_TOOLS_LIBS", tool("profile")}, {"KOKKOS_TOOLS_HOST_SAMPLES", "on"}}, [] {
        if (has_perf_events() && !forbid_perf_events()) std::abort();
        MockKokkos kokkos;
        kokkos.initialize();
        planted_run(kokkos);
        if (std::signal(SIGPROF, SIG_IGN) != SIG_DFL) std::abort();
        kokkos.finalize();
      });
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(lines_with(run.err, ""),
              ElementsAre(AllOf(HasSubstr("cannot be sampled"), HasSubstr("SAMPLE_BY_SIGNAL"))));
  const json report = json_report(folder, ".");
  EXPECT_THAT(report["warnings"], ElementsAre(HasSubstr("cannot be sampled")));
  EXPECT_GE(seconds_at(report, "set-up/(blocked)"), 0.115);
  EXPECT_GE(seconds_of(report["host_functions"], "(operating system, or not sampled)"), 0.1);
}

// Label: threads
TEST(Accounts, AnotherThreadsRegionDoesNotEnterTheBudget) {
  const MockRun run(tool("profile"),
                    [](MockKokkos& kokkos) {
                      std::thread writer([&] { kokkos.region("output", [] { sleep_ms(100); }); });
                      for (int step = 0; step < 20; ++step) {
                        kokkos.parallel_for("k", [] { sleep_ms(4); });
                        planted_chemistry(4);
                      }
                      writer.join();
                    },
                    {{"KOKKOS_TOOLS_SNAPSHOT_SECONDS", "0.01"}});
  const json report = json_report(run.folder, ".");
  EXPECT_NEAR(sum_of(report["budget"]), report["seconds"], 1e-8);
  EXPECT_NEAR(report["budget"]["kernels"], seconds_of(report["kernels"], "k"), 1e-8);
  EXPECT_GE(report["budget"]["host"], 0.079);
  EXPECT_THAT(report["warnings"], ElementsAre(HasSubstr("follows one thread")));
}

// Label: threads
TEST(Accounts, TheBudgetFollowsAWorkerThatMakesAllLaunches) {
  const MockRun run(tool("profile"), [](MockKokkos& kokkos) {
    std::thread([&] { kokkos.parallel_for("k", [] { sleep_ms(50); }); }).join();
  });
  const json report = json_report(run.folder, ".");
  EXPECT_NEAR(report["budget"]["kernels"], seconds_of(report["kernels"], "k"), 1e-8);
  EXPECT_EQ(report["budget"]["blocked"], 0);
}

TEST(Accounts, ThousandsOfShortWaitsDoNotCrowdOutTheSamples) {
  if (!has_perf_events()) GTEST_SKIP() << "this system cannot sample";
  const MockRun run(tool("profile"), [](MockKokkos& /*kokkos*/) {
    for (int wait = 0; wait < 5000; ++wait) usleep(1);
    planted_chemistry(100);
  });
  EXPECT_GE(
      seconds_of(json_report(run.folder, ".")["host_functions"], "kp::test::planted_chemistry"),
      0.05);
}

TEST(Accounts, AProfileOf500KernelsStaysUnderAMegabyte) {
  const MockRun run(tool("profile"), [](MockKokkos& kokkos) {
    for (int step = 0; step < 300; ++step) {
      // So many kernels make a slice 16 ms long, and a fast machine would finish within a few.
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      for (int kernel = 0; kernel < 500; ++kernel) {
        kokkos.parallel_for("a kernel with a name of the usual length, " + std::to_string(kernel),
                            [&] {
                              for (int turn = (step * 7919 + kernel) % 3000; turn > 0; --turn)
                                asm volatile("");
                            });
      }
    }
  });
  EXPECT_LT(run.folder.read(".kp.json").size(), 1'000'000U);
  EXPECT_GE(json_report(run.folder, ".")["over_time"]["budget"]["host"].size(), 16U);
}

}  // namespace
}  // namespace kp::test
