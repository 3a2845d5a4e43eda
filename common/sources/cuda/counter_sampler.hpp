#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>

#include "core/device_monitor.hpp"
#include "sources/cuda/cupti.hpp"
#include "sources/cuda/gpu_limits.hpp"

namespace kp {

/// Samples one GPU's counters in short bursts. Setting that up and decoding the samples would hold
/// up the application, so it has a thread of its own. It is never destroyed.
class CounterSampler {
 public:
  /// Starts the thread, which waits for `sample`.
  CounterSampler(const Cupti& cupti, DeviceSink& sink,
                 const std::map<std::uint32_t, CudaGpu>& gpus);

  /// Called once, for the GPU of the first kernel.
  void sample(std::uint32_t gpu);
  /// Waits for the thread to leave CUPTI, but not for ever: a crash may have left it stuck.
  void stop();

 private:
  void run() noexcept;
  void take_bursts(std::uint32_t gpu);
  /// Returns false at once when the sampler is stopped.
  bool wait_for(double seconds);

  const Cupti& cupti_;
  DeviceSink& sink_;
  const std::map<std::uint32_t, CudaGpu>& gpus_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<std::uint32_t> gpu_;
  bool is_stopped_ = false;
  bool has_ended_ = false;
};

}  // namespace kp
