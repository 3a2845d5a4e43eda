#pragma once

#include <memory>
#include <vector>

#include "record/counter_ledger.hpp"
#include "sources/cuda/cupti.hpp"
#include "sources/cuda/gpu_limits.hpp"

namespace kp {

/// CUPTI's PM sampling of one GPU, which reads its counters at fixed intervals while the program
/// runs on. All functions throw a message for the user.
class PmSampling {
 public:
  /// A decoded sample takes 90 kB, and a fifth of a millisecond.
  static constexpr std::uint32_t samples_per_burst = 256;

  /// Takes half a second, and waits for the GPU while it holds up all launches. So it must come
  /// before the first kernel.
  static std::unique_ptr<PmSampling> open(const Cupti& cupti, std::uint32_t gpu,
                                          const CudaGpu& described);
  virtual ~PmSampling() = default;

  virtual void start() = 0;
  /// Gives the first `samples_per_burst` since `start`, on the clock of CUPTI's records.
  virtual std::vector<CounterSample> stop() = 0;
};

}  // namespace kp
