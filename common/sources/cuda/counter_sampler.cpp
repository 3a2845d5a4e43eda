#include "sources/cuda/counter_sampler.hpp"

#include <algorithm>
#include <random>

#include "base/system/blocked_signals.hpp"
#include "base/system/system_threads.hpp"

namespace kp {
namespace {

/// A burst takes 50 ms of a core, which may be the application's. So the gaps grow with the run,
/// and the bursts of a minute take 3% of that core.
double mean_gap_seconds(double seconds_sampled) {
  return std::clamp(0.15 * seconds_sampled, 0.05, 30.0);
}

/// GCC 12's ThreadSanitizer does not know the wait by the steady clock.
std::chrono::system_clock::time_point after(double seconds) {
  return std::chrono::system_clock::now() +
         std::chrono::microseconds(static_cast<std::int64_t>(seconds * 1e6));
}

}  // namespace

CounterSampler::CounterSampler(std::unique_ptr<PmSampling> sampling, std::uint32_t gpu,
                               DeviceSink& sink)
    : sampling_(std::move(sampling)), gpu_(gpu), sink_(sink) {
  const BlockedSignals blocked(all_signals_but({SIGSEGV, SIGBUS, SIGFPE, SIGILL}));
  start_own_thread(
      [](void* self) -> void* {
        static_cast<CounterSampler*>(self)->run();
        return nullptr;
      },
      this);
}

void CounterSampler::stop() {
  constexpr double longest_wait_seconds = 5;
  std::unique_lock lock(mutex_);
  is_stopped_ = true;
  changed_.notify_all();
  changed_.wait_until(lock, after(longest_wait_seconds), [this] { return has_ended_; });
}

bool CounterSampler::wait_for(double seconds) {
  std::unique_lock lock(mutex_);
  return !changed_.wait_until(lock, after(seconds), [this] { return is_stopped_; });
}

void CounterSampler::run() noexcept {
  try {
    take_bursts();
  } catch (...) {
    sink_.counters_failed();
  }
  sampling_.reset();
  const std::lock_guard lock(mutex_);
  has_ended_ = true;
  changed_.notify_all();
}

void CounterSampler::take_bursts() {
  const std::uint64_t first_ns = sink_.now_ns();
  // Random gaps keep the bursts from locking onto the program's period.
  std::mt19937_64 random(first_ns);
  std::uniform_real_distribution<double> spread(0.5, 1.5);
  while (wait_for(spread(random) * mean_gap_seconds(seconds_of(sink_.now_ns() - first_ns)))) {
    sink_.counting(gpu_);
    sampling_->start();
    wait_for(seconds_of(GpuCounts::sample_ns * PmSampling::samples_per_burst));
    sink_.counted(sampling_->stop());
  }
}

}  // namespace kp
