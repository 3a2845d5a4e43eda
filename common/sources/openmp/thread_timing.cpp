// A kernel's time does not show that one thread works while the others wait, and libgomp has no
// interface for tools. But GCC turns each parallel region into a call such as `GOMP_parallel`, with
// the region's body. A wrapper passes on a body of its own, which times the real one on each
// thread.
#include "sources/openmp/thread_timing.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <random>
#include <stdexcept>
#include <utility>

#include "base/text/strings.hpp"
#include "core/thread_times.hpp"
#include "sources/interception/redirector.hpp"

namespace kp {
namespace {

using Body = void (*)(void*);
/// After the number of threads, each of libgomp's entries has up to five integers of its own.
using Argument = std::intptr_t;
using Parallel = void (*)(Body body, void* data, unsigned threads, Argument, Argument, Argument,
                          Argument, Argument);

std::int64_t steady_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

struct TimedRegion {
  Body body;
  void* data;
  alignas(64) std::atomic<std::int64_t> threads{0};
  std::atomic<std::int64_t> all_ns{0};
  std::atomic<std::int64_t> slowest_ns{0};
};

void timed_body(void* argument) {
  TimedRegion& region = *static_cast<TimedRegion*>(argument);
  const std::int64_t begin = steady_ns();
  region.body(region.data);
  const std::int64_t ns = steady_ns() - begin;
  ++region.threads;
  region.all_ns += ns;
  for (std::int64_t slowest = region.slowest_ns;
       ns > slowest && !region.slowest_ns.compare_exchange_weak(slowest, ns);) {
  }
}

/// Timing a region costs about 0.1 microseconds for each thread, as much as a short kernel takes.
/// So only some are timed, at random, and each of those stands for the ones that were skipped.
class RegionSampler {
 public:
  bool skips() { return skipped_regions_-- > 0; }
  double weight() const { return 1 / chance_; }

  void plan_next(double region_ns, double threads) {
    thread_local std::minstd_rand random;
    constexpr double share_of_time = 0.003;
    constexpr double least_chance = 0.002;
    const double cost_ns = 200 + 100 * threads;
    mean_ns_ += (region_ns - mean_ns_) / 8;
    chance_ = std::clamp(mean_ns_ * share_of_time / cost_ns, least_chance, 1.0);
    skipped_regions_ = chance_ < 1 ? std::geometric_distribution<int>(chance_)(random) : 0;
  }

 private:
  int skipped_regions_ = 0;
  double chance_ = 1;
  double mean_ns_ = 1e7;  ///< So that the first few dozen are all timed.
};

template <class... Arguments>
[[gnu::noinline]] void run_parallel_region(Parallel parallel, Body body, void* data,
                                           unsigned threads, Arguments... rest) {
  // By body, so that many short kernels do not keep a long one from being timed.
  thread_local std::array<RegionSampler, 251> samplers;
  RegionSampler& sampler = samplers[reinterpret_cast<std::uintptr_t>(body) % samplers.size()];
  if (threads == 1 || sampler.skips()) return parallel(body, data, threads, rest...);
  TimedRegion region{body, data};
  const double seconds_per_ns = 1e-9 * sampler.weight();
  const std::int64_t begin = steady_ns();
  parallel(timed_body, &region, threads, rest...);
  const auto ns = static_cast<double>(steady_ns() - begin);
  const auto team = static_cast<double>(region.threads);
  sampler.plan_next(ns, team);
  if (team < 2) return;
  add_thread_times({ns * seconds_per_ns, static_cast<double>(region.all_ns) / team * seconds_per_ns,
                    static_cast<double>(region.slowest_ns) * seconds_per_ns});
}

/// A runtime has about ten entries, and Python's packages can each bring a runtime of their own.
constexpr std::size_t most_entries = 32;
std::array<std::atomic<Parallel>, most_entries> wrapped_entries;

template <std::size_t index, class... Arguments>
void parallel_wrapper(Body body, void* data, unsigned threads, Arguments... rest) {
  run_parallel_region(wrapped_entries[index], body, data, threads, rest...);
}

template <std::size_t... indices>
constexpr std::array<Parallel, most_entries> make_parallel_wrappers(
    std::index_sequence<indices...>) {
  return {static_cast<Parallel>(parallel_wrapper<indices>)...};
}

constexpr auto parallel_wrappers = make_parallel_wrappers(std::make_index_sequence<most_entries>());

/// Those that end in `_start` are from before GCC 4.9, and return before the region has ended.
bool runs_parallel_region(const char* symbol) {
  if (*symbol != 'G') return false;
  const std::string_view name = symbol;
  return name == "GOMP_parallel" || name == "GOMP_parallel_sections" ||
         (starts_with(name, "GOMP_parallel_loop_") && !ends_with(name, "_start"));
}

std::uintptr_t parallel_wrapper_for(std::string_view /*symbol*/, std::uintptr_t target) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader's tables hold addresses as integers.
  const auto parallel = reinterpret_cast<Parallel>(target);
  for (std::size_t index = 0; index < most_entries; ++index) {
    if (wrapped_entries[index] == nullptr) wrapped_entries[index] = parallel;
    if (wrapped_entries[index] == parallel)
      return reinterpret_cast<std::uintptr_t>(parallel_wrappers[index]);
  }
  throw std::runtime_error("the program has loaded too many OpenMP runtimes");
}

bool is_parallel_wrapper(std::uintptr_t address) {
  return std::any_of(parallel_wrappers.begin(), parallel_wrappers.end(), [&](Parallel wrapper) {
    return reinterpret_cast<std::uintptr_t>(wrapper) == address;
  });
}

}  // namespace

void redirect_parallel_regions() {
  static auto* const redirector =
      new Redirector({"OpenMP", "GOMP_parallel", runs_parallel_region,
                      [](const LinkedModule& /*module*/) { return true; }, parallel_wrapper_for,
                      is_parallel_wrapper});
  redirector->update();
}

}  // namespace kp
