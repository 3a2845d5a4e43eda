#include "base/system/host_resources.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

#include "base/text/strings.hpp"

namespace kp {
namespace {

const auto system_page_bytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));

#ifdef __linux__

/// OpenMP may have bound each thread to one core, so the calling thread's mask is not enough.
std::uint32_t cores_of_all_threads() {
  cpu_set_t all{};
  sched_getaffinity(0, sizeof all, &all);
  std::error_code without_proc;
  for (std::filesystem::directory_iterator task("/proc/self/task", without_proc), end;
       !without_proc && task != end; task.increment(without_proc)) {
    std::string name;
    std::ifstream(task->path() / "comm") >> name;
    const auto thread =
        static_cast<pid_t>(parse_integer(task->path().filename().native()).value_or(0));
    // kp's own thread may run anywhere.
    if (cpu_set_t cores; name != "kp" && sched_getaffinity(thread, sizeof cores, &cores) == 0)
      CPU_OR(&all, &all, &cores);
  }
  return static_cast<std::uint32_t>(CPU_COUNT(&all));
}

bool is_resident(char* page) {
  unsigned char state = 1;
  mincore(page, 1, &state);
  return (state & 1U) != 0;
}

#else

std::uint32_t cores_of_all_threads() { return std::thread::hardware_concurrency(); }
bool is_resident(char* /*page*/) { return true; }

#endif

}  // namespace

std::uint32_t usable_cores() {
  const std::uint32_t cores = cores_of_all_threads();
  double quota = 0;
  double period = 0;
  if (!(std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period) || period <= 0) return cores;
  return static_cast<std::uint32_t>(std::min<double>(cores, std::ceil(quota / period)));
}

std::uint32_t openmp_threads() {
  void* function = dlsym(RTLD_DEFAULT, "omp_get_max_threads");
  if (function != nullptr)
    return static_cast<std::uint32_t>(reinterpret_cast<int (*)()>(function)());
  dlerror();  // The application must not find our error there.
  return 0;
}

double resident_share(const void* block, std::uint64_t bytes, int pages) {
  int resident = 0;
  for (int index = 0; index < pages; ++index) {
    const double fraction = (index + 0.5) / pages;
    char* place = static_cast<char*>(const_cast<void*>(block)) +
                  static_cast<std::size_t>(fraction * static_cast<double>(bytes));
    if (is_resident(place - reinterpret_cast<std::uintptr_t>(place) % system_page_bytes))
      ++resident;
  }
  return static_cast<double>(resident) / pages;
}

FreshMemoryCost time_fresh_memory() {
  using Steady = std::chrono::steady_clock;
  constexpr std::size_t bytes = std::size_t{2}
                                << 20U;  // One huge page, where the system uses those.
  const auto per_byte = [](Steady::duration time) {
    return std::chrono::duration<double>(time).count() / bytes;
  };
  FreshMemoryCost least{HUGE_VAL, HUGE_VAL};
  for (int trial = 0; trial < 3; ++trial) {
    void* mapping =
        mmap(nullptr, 2 * bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) return {};
    volatile char* aligned =
        static_cast<char*>(mapping) + -reinterpret_cast<std::uintptr_t>(mapping) % bytes;
    const Steady::time_point start = Steady::now();
    for (std::size_t offset = 0; offset < bytes; offset += system_page_bytes) aligned[offset] = 1;
    const Steady::time_point touched = Steady::now();
    munmap(mapping, 2 * bytes);
    least = {std::min(least.page_faults, per_byte(touched - start)),
             std::min(least.unmapping, per_byte(Steady::now() - touched))};
  }
  return least;
}

}  // namespace kp
