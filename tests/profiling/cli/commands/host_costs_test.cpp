// What the profile measures on the host for its advice: each OpenMP thread's time, the threads and
// cores, and which Views get new pages.
#include <dlfcn.h>
#include <sched.h>
#include <sys/mman.h>

#include <atomic>
#include <cstring>

#include "profiling/cli/commands/runs.hpp"
#include "support/mock_kokkos.hpp"

namespace kp::test {
namespace {

std::atomic<int> bodies_run{0};

/// Kernels on two threads, from a library that is loaded after Kokkos has started.
void run_openmp_kernels(MockKokkos& kokkos) {
  const auto on_two_threads = reinterpret_cast<void (*)(void (*)(int))>(
      dlsym(dlopen(test_tool("openmp_user").c_str(), RTLD_LAZY | RTLD_GLOBAL), "on_two_threads"));
  for (int step = 0; step < 10; ++step) {
    sleep_ms(5);
    kokkos.region("set up");
  }
  for (int step = 0; step < 4; ++step) {
    kokkos.parallel_for("skewed",
                        [&] { on_two_threads([](int thread) { sleep_ms(thread * 30); }); });
    kokkos.parallel_for("even", [&] { on_two_threads([](int) { sleep_ms(30); }); });
  }
  for (int step = 0; step < 500; ++step)
    kokkos.parallel_for("short", [&] { on_two_threads([](int) { ++bodies_run; }); });
  const auto for_odd_numbers =
      reinterpret_cast<void (*)(void (*)(int))>(dlsym(RTLD_DEFAULT, "for_odd_numbers_below_100"));
  kokkos.parallel_for("loop", [&] { for_odd_numbers([](int number) { bodies_run += number; }); });
  if (bodies_run != 1000 + 2500) _exit(3);
}

std::map<std::string, double> efficiencies(const Environment& environment) {
  Environment passive_waits = environment;
  passive_waits["OMP_WAIT_POLICY"] = "passive";
  const MockRun run(tool("profile"), run_openmp_kernels, passive_waits,
                    {{openmp_device}, "OpenMP"});
  EXPECT_EQ(run.status, 0) << run.err;
  std::map<std::string, double> by_kernel;
  const json report = json_report(run.folder, ".");
  for (const json& kernel : report.at("kernels")) {
    if (kernel.contains("thread_efficiency"))
      by_kernel[kernel.at("name")] = kernel.at("thread_efficiency");
  }
  return by_kernel;
}

TEST(HostCosts, KernelInWhichOneOfTwoThreadsWorksIsHalfAsEfficient) {
  const std::map<std::string, double> shares = efficiencies({});
  EXPECT_LT(shares.at("skewed"), 0.6);
  EXPECT_EQ(shares.count("loop"), 1U);
  EXPECT_GT(shares.at("even"), shares.at("skewed"));
}

TEST(HostCosts, ThreadsAreNotTimedIfThatIsSwitchedOff) {
  EXPECT_THAT(efficiencies({{"KOKKOS_TOOLS_THREAD_TIMES", "off"}}), IsEmpty());
  EXPECT_THAT(efficiencies({{"KOKKOS_TOOLS_PASSIVE", "on"}}), IsEmpty());
}

TEST(HostCosts, CoresAreThoseOfTheApplicationsThreadsAndNotOfKps) {
  const auto on_one_core = [](MockKokkos& kokkos) {
    cpu_set_t cores{};
    CPU_SET(static_cast<std::size_t>(sched_getcpu()), &cores);
    sched_setaffinity(0, sizeof cores, &cores);
    dlopen(test_tool("openmp_user").c_str(), RTLD_LAZY | RTLD_GLOBAL);
    kokkos.parallel_for("work");
  };
  const MockRun run(tool("profile"), on_one_core, {{"OMP_NUM_THREADS", "6"}},
                    {{openmp_device}, "OpenMP"});
  const json report = json_report(run.folder, ".");
  EXPECT_EQ(report.at("findings").at(0).at("evidence"), "The process has 6 threads on 1 core.");
}

TEST(HostCosts, OnlyNewPagesThatAreThenUsedCountAsFresh) {
  constexpr std::size_t bytes = 32 << 20;
  const MockRun run(tool("profile"), [](MockKokkos& kokkos) {
    const auto use = [&](const char* label, bool is_reused, std::size_t written_bytes) {
      void* block =
          mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      madvise(block, bytes, MADV_NOHUGEPAGE);
      if (is_reused) std::memset(block, 1, bytes);
      kokkos.allocate(label, reinterpret_cast<std::uintptr_t>(block), bytes);
      std::memset(block, 2, written_bytes);
      kokkos.free(label, reinterpret_cast<std::uintptr_t>(block), bytes);
      munmap(block, bytes);
    };
    use("new", false, bytes);
    use("half used", false, bytes / 2);
    use("unused", false, 0);
    use("reused", true, bytes);
  });
  const std::map<std::string, ViewUse> views =
      from_profile_json(run.folder.read(".kp.json")).value().views;
  for (const auto& [name, fresh] :
       {std::pair{"new", bytes}, {"half used", bytes / 2}, {"unused", 0}, {"reused", 0}}) {
    EXPECT_EQ(views.at(name).fresh_bytes, fresh) << name;
    EXPECT_EQ(views.at(name).page_fault_seconds > 0, fresh > 0) << name;
  }
}

}  // namespace
}  // namespace kp::test
