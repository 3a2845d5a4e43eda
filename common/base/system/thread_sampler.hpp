#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>

namespace kp {

/// Notes where the thread that started it is running, each time it has used a period of CPU time.
class ThreadSampler {
 public:
  /// In a virtual machine a sample costs up to 20 microseconds. This keeps that to 0.5%, and is
  /// no round number, so that it does not keep step with a program's own timers.
  static constexpr std::chrono::nanoseconds usual_period{4'011'000};

  /// Both throw the reason why they cannot. The first has the kernel write the samples to memory,
  /// and keeps no file descriptor. The second takes SIGPROF, and works once in a process.
  static std::unique_ptr<ThreadSampler> start_with_perf(std::chrono::nanoseconds period);
  static std::unique_ptr<ThreadSampler> start_with_signal(std::chrono::nanoseconds period);

  virtual ~ThreadSampler() = default;

  /// Grows with each sample and, if it `sees_switches`, whenever the thread loses its core. The
  /// child of a `fork` must not read it.
  virtual const std::atomic<std::uint64_t>& progress() const = 0;
  virtual bool sees_switches() const = 0;

  /// Gives the address of each new sample. Any thread may call this, one at a time. Samples are
  /// lost after 16,000 context switches with no call.
  virtual void drain(const std::function<void(std::uintptr_t)>& take) = 0;
};

}  // namespace kp
