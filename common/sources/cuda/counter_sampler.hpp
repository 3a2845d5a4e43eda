#pragma once

#include <condition_variable>
#include <mutex>

#include "core/device_monitor.hpp"
#include "sources/cuda/pm_sampling.hpp"

namespace kp {

/// Samples one GPU's counters in short bursts. Decoding the samples would hold up the application,
/// so it has a thread of its own. It is never destroyed.
class CounterSampler {
 public:
  CounterSampler(std::unique_ptr<PmSampling> sampling, std::uint32_t gpu, DeviceSink& sink);

  /// Waits for the thread to leave CUPTI, but not for ever: a crash may have left it stuck.
  void stop();

 private:
  void run() noexcept;
  void take_bursts();
  /// Returns false at once when the sampler is stopped.
  bool wait_for(double seconds);

  std::unique_ptr<PmSampling> sampling_;
  const std::uint32_t gpu_;
  DeviceSink& sink_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool is_stopped_ = false;
  bool has_ended_ = false;
};

}  // namespace kp
